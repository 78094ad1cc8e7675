// Pooling across rows, and then each two neighbouring columns, in one pass.
#include "kernels/params/pairs.hpp"
#include "kernels/vector/across.hpp"
#include "kernels/vector/shorts.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

// Reads twice the columns of a piece of outputs, and folds them in pairs as it stores.
template <class D, class Fold, class Piece>
struct Paired {
  static constexpr int kVectors = 2 * Piece::kVectors;
  Piece outputs;
  float scale;

  template <class T>
  HWY_INLINE hn::Vec<D> load(const std::byte* row, int i) const {
    if constexpr (std::is_same_v<Piece, Part<D>>) {
      const std::int64_t x = 2 * outputs.x + i * kLanes<D>;
      const std::int64_t count = std::clamp<std::int64_t>(2 * outputs.count - x, 0, kLanes<D>);
      return Part<D>{count}.template load<T>(row + (count > 0 ? x * sizeof(T) : 0), 0);
    } else {
      const std::byte* start = as_base<kVectors>(row + 2 * outputs.x * sizeof(T));
      return Whole<D, 1>{2 * outputs.offset(i / 2) + i % 2 * kLanes<D>}.template load<T>(start, 0);
    }
  }

  template <class T>
  HWY_INLINE void store(const hn::Vec<D> (&columns)[kVectors], std::byte* row) const {
    hn::Vec<D> results[Piece::kVectors];
    for (int i = 0; i < Piece::kVectors; ++i) {
      const auto both = fold_neighbours<Fold>(D{}, columns[2 * i], columns[2 * i + 1]);
      results[i] = in_order(Fold::finish(both, scale));
    }
    outputs.template store<T>(results, row);
  }
};

// Fetches well beyond the sources of a piece of outputs.
template <class T, class D, class Piece>
HWY_INLINE void prefetch_pairs(D /*d*/, Piece outputs, const std::byte* row) {
  Lookahead::at(row, 2 * (kFarAhead + outputs.x * sizeof(T)))
      .template fetch<2 * Piece::kVectors * kLanes<D> * sizeof(T)>();
}

// Calls `visit(source rows, output row)` for each output row.
template <int kTaps, class Visit>
HWY_INLINE void for_each_paired_row(const Block& block, const Pairs& params, const Visit& visit) {
  const Run run = block.rows.range->runs[0];
  const std::int64_t stride = block.rows.src_stride;
  const std::int64_t step = run.outputs > 1 ? params.windows->stride * stride : 0;
  HeldTaps<kTaps> first{.rows = {}, .weights = {}, .scale = params.scale(run, block)};
  for (int t = 0; t < kTaps; ++t) {
    first.rows[t] = block.src + block.outer_taps[t / 2].offset +
                    (run.first + t % 2 * params.windows->dilation) * stride;
  }
  for (std::int64_t p = 0; p < block.planes.count; ++p) {
    for (std::int64_t j = 0; j < run.outputs; ++j) {
      HeldTaps<kTaps> taps = first;
      for (auto& row : taps.rows) row += p * block.planes.src_stride + j * step;
      visit(taps, block.dst + p * block.planes.dst_stride + j * block.rows.dst_stride);
    }
  }
}

template <class Fold, class T, int kTaps, class D>
HWY_NOINLINE void pool_pairs(D d, const Block& given, const Pairs& params) {
  const Block block = given;
  const float scale = params.mean ? 0.5F : 1;
  const bool prefetches = std::is_same_v<T, float> && params.streams_src;
  constexpr bool kPlain = kIsRare<Fold> || (kTaps > 2 && !std::is_same_v<T, float>);
  for_each_paired_row<kTaps>(block, params, [&](const auto& taps, std::byte* dst) RESPOOL_BODY {
    for_each_piece<true, kPlain>(
        d, block.columns.count, [&]<class Piece>(Piece piece) RESPOOL_BODY {
          for (int t = 0; prefetches && t < kTaps; ++t) prefetch_pairs<T>(d, piece, taps.row(t));
          fold_in_registers<T, T>(d, Fold{}, taps, Paired<D, Fold, Piece>{piece, scale}, dst);
        });
  });
}

// Each 16-bit lane holds a pair of bytes, and then their sum.
template <class T, int kTaps, class D>
HWY_NOINLINE void sum_byte_pairs(D d, const Block& given, const Pairs& params) {
  const Block block = given;
  for_each_paired_row<kTaps>(block, params, [&](const auto& taps, std::byte* dst) RESPOOL_BODY {
    for_each_plain_piece(d, block.columns.count, [&]<class Piece>(Piece piece) RESPOOL_BODY {
      hn::Vec<D> sums[Piece::kVectors];
      unrolled<Piece::kVectors>([&](int i) RESPOOL_BODY {
        sums[i] = hn::Zero(d);
        unrolled<kTaps>([&](int t) RESPOOL_BODY {
          const auto pairs = piece.template load<std::int16_t>(taps.row(t), i);
          sums[i] = hn::Add(sums[i], sums_of_neighbours<T>(
                                         hn::BitCast(hn::Repartition<std::uint8_t, D>{}, pairs)));
        });
      });
      piece.template store<std::int16_t>(sums, dst);
    });
  });
}

// 2x2 maxima with their positions, for a plane stored in row-major order.
void argmax_pairs(const Block& given, const Pairs& params) {
  const Floats d;
  const hn::RebindToSigned<Floats> ints;
  const Block block = given;
  const Run run = block.rows.range->runs[0];
  const std::int64_t stride = run.outputs > 1 ? params.windows->stride : 0;
  const std::int64_t dilation = params.windows->dilation;
  const std::int64_t first_row = block.rows.range->in_begin;
  const std::int64_t first_column = block.columns.range->in_begin;
  const std::int64_t positions = params.dst_positions;
  const bool prefetches = params.streams_src;
  const auto all = [&](std::int64_t value)
                       RESPOOL_BODY { return hn::Set(ints, static_cast<std::int32_t>(value)); };
  const auto right = all(block.columns.index_step);
  const auto down = all(dilation * block.rows.index_step);
  const auto lanes = hn::Mul(hn::Iota(ints, 0), hn::Add(right, right));
  for (std::int64_t j = 0; j < run.outputs; ++j) {
    const std::int64_t row = run.first + j * stride;
    const std::byte* upper = block.src + row * block.rows.src_stride;
    const std::byte* lower = upper + dilation * block.rows.src_stride;
    std::byte* dst = block.dst + j * block.rows.dst_stride;
    for_each_piece(d, block.columns.count, [&]<class Piece>(Piece piece) RESPOOL_BODY {
      if (prefetches) {
        prefetch_pairs<float>(d, piece, upper);
        prefetch_pairs<float>(d, piece, lower);
      }
      const Paired<Floats, Max<true>, Piece> paired{piece, 1};
      hn::Vec<Floats> best[Piece::kVectors];
      hn::Vec<Floats> where[Piece::kVectors];
      for (int i = 0; i < Piece::kVectors; ++i) {
        const auto tap = [&]<bool kOdd>(const std::byte* from,
                                        std::bool_constant<kOdd>) RESPOOL_BODY {
          return every_other<kOdd>(d, paired.template load<float>(from, 2 * i),
                                   paired.template load<float>(from, 2 * i + 1));
        };
        best[i] = tap(upper, std::false_type{});
        where[i] = hn::Zero(d);
        challenge(best[i], where[i], tap(upper, std::true_type{}), hn::BitCast(d, right));
        challenge(best[i], where[i], tap(lower, std::false_type{}), hn::BitCast(d, down));
        challenge(best[i], where[i], tap(lower, std::true_type{}),
                  hn::BitCast(d, hn::Add(down, right)));
        const auto corner = all((first_row + row) * block.rows.index_step +
                                (first_column + 2 * piece.at(i)) * block.columns.index_step);
        best[i] = in_order(best[i]);
        where[i] =
            hn::BitCast(d, hn::Add(hn::BitCast(ints, in_order(where[i])), hn::Add(corner, lanes)));
      }
      piece.template store<float>(best, dst);
      piece.template store<float>(where, dst + positions);
    });
  }
}

template <class Fold, class T, class Work = float>
void pairs(const Block& block, const Pairs& params) {
  with_fitting_vector(hn::ScalableTag<Work>{}, block.columns.count, [&](auto d) RESPOOL_BODY {
    const auto run = [&]<int kTaps>() RESPOOL_BODY {
      if constexpr (std::is_same_v<Fold, ExactSum>) {
        sum_byte_pairs<T, kTaps>(d, block, params);
      } else {
        pool_pairs<Fold, T, kTaps>(d, block, params);
      }
    };
    if (block.outer_taps.size() == 1) return run.template operator()<2>();
    run.template operator()<4>();
  });
}

}  // namespace

Kernel<Pairs> find(const Pairs& params) {
  if (params.dst_positions != 0) return argmax_pairs;
  if (is_8_bit_integer(params.src_type)) {
    return ByteTypes::find(params.src_type, [&]<class T>() {
      return params.is_max() ? pairs<Max<false>, T, T> : pairs<ExactSum, T, std::int16_t>;
    });
  }
  const bool barely_spills = kWidth < params.row && params.row <= kWidth * 3 / 2;
  if (const auto narrower = find_narrower(params, barely_spills)) return narrower;
  return WalkedTypes::find(params.src_type, [&]<class T>() {
    if (!params.is_max()) return pairs<Sum<false>, T>;
    return find_max(params, []<class Fold>() { return pairs<Fold, T>; });
  });
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
