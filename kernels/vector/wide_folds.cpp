// Folds in lanes of 8 bytes. As in the scalar kernels, no multiply and add are fused.
#include <cstring>

#include "kernels/params/pool.hpp"
#include "kernels/params/reduce.hpp"
#include "kernels/params/weigh.hpp"
#include "kernels/vector/prefetch.hpp"
#include "kernels/vector/wide.hpp"
#include "kernels/vector/widener.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

using DoubleVector = hn::Vec<Doubles>;

// Adds up the blocks of a long sum, and keeps what each addition drops.
struct WideTotal {
  DoubleVector sum;
  DoubleVector dropped;

  static HWY_INLINE WideTotal zero() { return {hn::Zero(Doubles{}), hn::Zero(Doubles{})}; }
  HWY_INLINE void add(DoubleVector block) {
    const DoubleVector next = hn::Add(sum, block);
    const auto leads = hn::Ge(hn::Abs(sum), hn::Abs(block));
    const DoubleVector lost = hn::Add(hn::Sub(hn::IfThenElse(leads, sum, block), next),
                                      hn::IfThenElse(leads, block, sum));
    dropped = hn::Add(dropped, hn::IfThenElseZero(hn::IsFinite(next), lost));
    sum = next;
  }
  [[nodiscard]] HWY_INLINE DoubleVector value() const { return hn::Add(sum, dropped); }
};

// `terms(t)` returns what gives vector i of term t. It is called for each t in order.
template <int kVectors, class Terms>
HWY_INLINE void sum_in_blocks(std::int64_t count, Terms terms, DoubleVector (&sums)[kVectors]) {
  WideTotal totals[kVectors];
  unrolled<kVectors>([&](int i) RESPOOL_BODY { totals[i] = WideTotal::zero(); });
  for (std::int64_t begin = 0;; begin += kSumBlock) {
    unrolled<kVectors>([&](int i) RESPOOL_BODY { sums[i] = hn::Zero(Doubles{}); });
    const std::int64_t end = std::min(begin + kSumBlock, count);
    HWY_UNROLL(1)
    for (std::int64_t t = begin; t < end; ++t) {
      const auto term = terms(t);
      unrolled<kVectors>([&](int i) RESPOOL_BODY { sums[i] = hn::Add(sums[i], term(i)); });
    }
    if (count <= kSumBlock) return;
    unrolled<kVectors>([&](int i) RESPOOL_BODY { totals[i].add(sums[i]); });
    if (end == count) break;
  }
  unrolled<kVectors>([&](int i) RESPOOL_BODY { sums[i] = totals[i].value(); });
}

void weigh_doubles(const Block& given, const Weigh& params) {
  const Block block = given;
  const Filter filter = *params.filter;
  const Range range = *block.rows.range;
  const bool prefetches = params.streams_src && params.src_type == DataType::float64;
  Widener<double> widener(params);
  for (std::int64_t j = 0; j < block.rows.count; ++j) {
    const std::int32_t* sources = filter.sources + (range.out_begin + j) * filter.pitch;
    const double* weights = filter.precise_weights + (range.out_begin + j) * filter.pitch;
    const std::int64_t count = filter.counts[range.out_begin + j];
    for_each_plain_piece(
        Doubles{}, block.columns.count, [&]<class Piece>(Piece piece) RESPOOL_BODY {
          const auto terms = [&](std::int64_t t) RESPOOL_BODY {
            const std::byte* row =
                block.src + (sources[t] - range.in_begin) * block.rows.src_stride;
            if (prefetches) prefetch_piece<double>(Doubles{}, piece, row, 4 * kFarAhead);
            return [load = widener.vectors(row, piece), weight = weights[t]](int i)
                       RESPOOL_BODY { return hn::Mul(load(i), hn::Set(Doubles{}, weight)); };
          };
          DoubleVector sums[Piece::kVectors];
          sum_in_blocks(count, terms, sums);
          piece.template store<double>(sums, block.dst + j * block.rows.dst_stride);
        });
  }
}

HWY_INLINE DoubleVector as_term(DoubleVector x, bool raises, double power) {
  if (HWY_LIKELY(!raises)) return x;
  return power == 2 ? hn::Mul(x, x) : raise(hn::Abs(x), power);
}

template <class T>
using WideMax = Max<std::is_floating_point_v<T>>;

// The rows of one window, in order.
struct WindowRows {
  const std::byte* first;
  const OuterTap* outer;
  std::int64_t count;
  std::int64_t spacing;
  std::int64_t taken = 0;

  HWY_INLINE const std::byte* next() {
    if (taken == count) {
      taken = 0;
      ++outer;
    }
    return first + outer->offset + taken++ * spacing;
  }
};

template <class T, bool kSums>
HWY_INLINE void pool_wide_row(const Block& block, const Pool& params, const Run& run,
                              Widener<T>& widener, const std::byte* src, std::byte* dst) {
  const hn::ScalableTag<T> d;
  const std::int64_t count = run.count * std::ssize(block.outer_taps);
  const std::int64_t spacing = run.count > 1 ? params.windows->dilation * block.rows.src_stride : 0;
  for_each_plain_piece(d, block.columns.count, [&]<class Piece>(Piece piece) RESPOOL_BODY {
    WindowRows rows{src, block.outer_taps.data(), run.count, spacing};
    hn::Vec<decltype(d)> results[Piece::kVectors];
    if constexpr (kSums) {
      const auto terms = [&](std::int64_t /*t*/) RESPOOL_BODY {
        return [&, load = widener.vectors(rows.next(), piece)](int i) RESPOOL_BODY {
          return as_term(load(i), params.combine == Combine::power_sum, params.power);
        };
      };
      sum_in_blocks(count, terms, results);
      if (params.mean && count > 0) {
        const auto divisor = hn::Set(d, static_cast<double>(run.divisor) * block.divisor);
        for (auto& result : results) result = hn::Div(result, divisor);
      }
    } else {
      for (auto& result : results) result = WideMax<T>::identity(d);
      HWY_UNROLL(1)
      for (std::int64_t t = 0; t < count; ++t) {
        const auto load = widener.vectors(rows.next(), piece);
        unrolled<Piece::kVectors>(
            [&](int i) RESPOOL_BODY { results[i] = WideMax<T>::combine(results[i], load(i)); });
      }
    }
    piece.template store<T>(results, dst);
  });
}

template <class T, bool kSums>
void pool_wide(const Block& given, const Pool& given_params) {
  const Block block = given;
  const Pool params = given_params;
  Widener<T> widener(params);
  for (std::int64_t p = 0; p < block.planes.count; ++p) {
    std::int64_t j = 0;
    for (const Run run : block.rows.range->runs) {
      for (std::int64_t i = 0; i < run.outputs; ++i, ++j) {
        const std::int64_t first = run.count > 0 ? run.first + i * params.windows->stride : 0;
        pool_wide_row<T, kSums>(
            block, params, run, widener,
            block.src + p * block.planes.src_stride + first * block.rows.src_stride,
            block.dst + p * block.planes.dst_stride + j * block.rows.dst_stride);
      }
    }
  }
}

// Folds up to kReduceBlock contiguous elements, in the order of the scalar kernel's sum.
template <class T, class Fold, class Term>
HWY_INLINE T fold_wide_block(const std::byte* src, std::int64_t count, const Term& as_term) {
  const hn::ScalableTag<T> d;
  constexpr int kVectors = kReduceLanes / kLanes<decltype(d)>;
  const auto term = [&](const std::byte* from, std::int64_t x, int i) RESPOOL_BODY {
    return as_term(Whole<hn::ScalableTag<T>, kVectors>{x}.template load<T>(from, i));
  };
  hn::Vec<decltype(d)> lanes[kVectors];
  unrolled<kVectors>([&](int i) RESPOOL_BODY { lanes[i] = Fold::identity(d); });
  std::int64_t x = 0;
  for (; x + 2 * kReduceLanes <= count; x += 2 * kReduceLanes) {
    unrolled<kVectors>([&](int i) RESPOOL_BODY {
      lanes[i] =
          Fold::combine(lanes[i], Fold::combine(term(src, x, i), term(src, x + kReduceLanes, i)));
    });
  }
  HWY_ALIGN T group[kReduceLanes];
  for (; x < count; x += kReduceLanes) {
    // A ragged end takes the last lanes.
    const std::int64_t length = std::min(count - x, kReduceLanes);
    std::fill_n(group, kReduceLanes, hn::GetLane(Fold::identity(d)));
    std::memcpy(group + (x == 0 ? 0 : kReduceLanes - length), src + x * sizeof(T),
                length * sizeof(T));
    unrolled<kVectors>([&](int i) RESPOOL_BODY {
      lanes[i] = Fold::combine(lanes[i], term(reinterpret_cast<const std::byte*>(group), 0, i));
    });
  }
  for (int half = kVectors / 2; half > 0; half /= 2) {
    for (int i = 0; i < half; ++i) lanes[i] = Fold::combine(lanes[i], lanes[i + half]);
  }
  for (std::int64_t half = kLanes<decltype(d)> / 2; half > 0; half /= 2) {
    lanes[0] = Fold::combine(lanes[0], hn::SlideDownLanes(d, lanes[0], half));
  }
  return hn::GetLane(lanes[0]);
}

template <class T, bool kSums>
HWY_INLINE T reduce_wide_window(const Reduce& params, Widener<T, kReduceBlock>& widener,
                                const std::byte* src, std::int64_t count) {
  using Fold = std::conditional_t<kSums, Sum<false>, WideMax<T>>;
  const hn::ScalableTag<T> d;
  const auto fold_block = [&](std::int64_t x) RESPOOL_BODY {
    const std::int64_t length = std::min(kReduceBlock, count - x);
    return hn::Set(
        d, fold_wide_block<T, Fold>(widener(src, x, length), length, [&](auto value) RESPOOL_BODY {
          if constexpr (kSums)
            return as_term(value, params.combine == Combine::power_sum, params.power);
          return value;
        }));
  };
  if constexpr (kSums) {
    WideTotal total = WideTotal::zero();
    for (std::int64_t x = 0; x < count; x += kReduceBlock) total.add(fold_block(x));
    return hn::GetLane(total.value());
  } else {
    auto best = Fold::identity(d);
    for (std::int64_t x = 0; x < count; x += kReduceBlock)
      best = Fold::combine(best, fold_block(x));
    return hn::GetLane(best);
  }
}

template <class T, bool kSums>
void reduce_wide(const Block& block, const Reduce& params) {
  Widener<T, kReduceBlock> widener(params);
  for (std::int64_t y = 0; y < block.rows.count; ++y) {
    std::int64_t j = 0;
    for (const Run& run : block.columns.range->runs) {
      for (std::int64_t i = 0; i < run.outputs; ++i, ++j) {
        const std::int64_t first = run.count > 0 ? run.first + i * params.windows->stride : 0;
        T result = reduce_wide_window<T, kSums>(
            params, widener, block.src + y * block.rows.src_stride + first * widener.src_bytes(),
            run.count);
        if constexpr (kSums) {
          if (params.mean && run.count > 0)
            result /= static_cast<double>(run.divisor) * block.divisor;
        }
        std::memcpy(block.dst + y * block.rows.dst_stride + j * block.columns.dst_stride, &result,
                    sizeof result);
      }
    }
  }
}

}  // namespace

Kernel<Weigh> find_wide(const Weigh& /*params*/) { return weigh_doubles; }

Kernel<Pool> find_wide(const Pool& params) {
  if (!params.is_max()) return pool_wide<double, true>;
  return find_wide_type(params.dst_type, []<class T>() { return pool_wide<T, false>; });
}

Kernel<Reduce> find_wide(const Reduce& params) {
  if (!params.is_max()) return reduce_wide<double, true>;
  return find_wide_type(params.dst_type, []<class T>() { return reduce_wide<T, false>; });
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
