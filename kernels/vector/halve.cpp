// Pooling of planes by three columns at stride 2. Two vectors of columns are folded across their
// rows and split into evens and odds. The third tap is one of those, a lane further on.
#include "kernels/params/halve.hpp"

#include "kernels/vector/ops.hpp"
#include "kernels/vector/pieces.hpp"
#include "kernels/vector/prefetch.hpp"
#include "tables/arena.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

// Moves each of every_other()'s lanes to the place of the next output, or the previous, cyclically.
template <bool kToNext>
HWY_INLINE auto rotation() {
  const Floats d;
  const hn::RebindToSigned<Floats> ints;
  const auto order = hn::ShiftRight<1>(
      hn::BitCast(ints, every_other<false>(d, hn::BitCast(d, hn::Iota(ints, 0)),
                                           hn::BitCast(d, hn::Iota(ints, kWidth)))));
  const auto source =
      hn::And(hn::Add(order, hn::Set(ints, kToNext ? -1 : 1)), hn::Set(ints, kWidth - 1));
  // The order is its own inverse.
  return hn::IndicesFromVec(d, hn::TableLookupLanes(order, hn::IndicesFromVec(ints, source)));
}

// What is the same for every row.
template <class Fold, class T, bool kPadded, bool kOverreads>
struct RowHalver {
  using V = hn::Vec<Floats>;
  const float* scales;
  // Where the last vector of outputs starts, and how many it has.
  std::int64_t last;
  std::int64_t stored;
  // The real columns from there on.
  std::int64_t left;
  hn::Mask<Floats> is_real[2];
  decltype(rotation<kPadded>()) rotate;

  static HWY_INLINE RowHalver of(const Halve& params, std::int64_t inputs) {
    const Floats d;
    const std::int64_t outputs = params.columns->out_length;
    const std::int64_t last = (outputs - 1) / kWidth * kWidth;
    const std::int64_t left = inputs - 2 * last;
    return {params.scales,
            last,
            outputs - last,
            left,
            {hn::FirstN(d, std::min(left, kWidth)),
             hn::FirstN(d, std::clamp<std::int64_t>(left - kWidth, 0, kWidth))},
            rotation<kPadded>()};
  }

  // `across(piece)` folds the source rows, and `fetch(x)` prefetches for the outputs at x. If the
  // row `spills`, its last store may be whole.
  template <class Across, class Fetch>
  HWY_INLINE void run(const Across& across, const Fetch& fetch, std::byte* dst, bool spills) const {
    const Floats d;
    const auto put = [&](V sum, std::int64_t x, bool whole) RESPOOL_BODY {
      sum = in_order(sum);
      if constexpr (Fold::kAdds) sum = hn::Mul(sum, hn::LoadU(d, scales + x));
      if (HWY_LIKELY(whole)) return Whole<Floats, 1>{x}.template store<T>({sum}, dst);
      Part<Floats>{stored, x}.template store<T>({sum}, dst);
    };
    // The last rotated vector, and without padding the two taps that wait for the next one.
    V rotated = Fold::identity(d);
    V waiting = rotated;
    const auto with_next = [&](V next) RESPOOL_BODY {
      return Fold::combine(waiting, hn::IfThenElse(hn::FirstN(d, kWidth - 1), rotated, next));
    };
    const auto take = [&](V low, V high, std::int64_t x, bool whole) RESPOOL_BODY {
      fetch(x);
      const V even = every_other<false>(d, low, high);
      const V odd = every_other<true>(d, low, high);
      const V newest = hn::TableLookupLanes(kPadded ? odd : even, rotate);
      if constexpr (kPadded) {
        const V before = hn::IfThenElse(hn::FirstN(d, 1), rotated, newest);
        put(Fold::combine(Fold::combine(before, even), odd), x, whole);
      } else {
        if (x > 0) put(with_next(newest), x - kWidth, true);
        waiting = Fold::combine(even, odd);
      }
      rotated = newest;
    };
    for (std::int64_t x = 0; x < last; x += kWidth) {
      take(across(Whole<Floats, 1>{2 * x}), across(Whole<Floats, 1>{2 * x + kWidth}), x, true);
    }
    const auto at_end = [&](int half) RESPOOL_BODY {
      const std::int64_t x = 2 * last + half * kWidth;
      const std::int64_t count = left - half * kWidth;
      if (count <= 0) return Fold::identity(d);
      const V sum = kOverreads ? across(Whole<Floats, 1>{x})
                               : across(Part<Floats>{std::min(count, kWidth), x});
      return hn::IfThenElse(is_real[half], sum, Fold::identity(d));
    };
    const bool whole = spills || stored == kWidth;
    take(at_end(0), at_end(1), last, whole);
    if constexpr (!kPadded) {
      V next = Fold::identity(d);
      if (left > 2 * kWidth) {
        const std::int64_t x = 2 * (last + kWidth);
        next = kOverreads ? across(Whole<Floats, 1>{x}) : across(Part<Floats>{1, x});
        next = hn::TableLookupLanes(next, rotate);
      }
      put(with_next(next), last, whole);
    }
  }
};

// If `kOverreads`, a row's last load may run on into whatever follows it.
template <class Fold, class T, bool kPadded, bool kOverreads>
HWY_NOINLINE void halve_planes(const Block& given, const Halve& params, std::int64_t begin,
                               std::int64_t end) {
  const Block block = given;
  const auto halver =
      RowHalver<Fold, T, kPadded, kOverreads>::of(params, block.columns.range->in_count);
  const std::ptrdiff_t stride = block.rows.src_stride;
  const std::ptrdiff_t ahead = std::max(2 * kFarAhead, 4 * stride);
  // In dense rows, whatever a row stores past its end is overwritten by those that follow.
  const std::int64_t outputs = halver.last + halver.stored;
  const bool dense = block.rows.dst_stride == outputs * std::ptrdiff_t{sizeof(T)};
  const std::int64_t spilling =
      dense ? block.rows.count - ceil_div(kWidth - halver.stored, outputs) : 0;
  for (std::int64_t p = begin; p < end; ++p) {
    std::int64_t y = 0;
    for (const Run run : block.rows.range->runs) {
      // A maximum may take a row twice.
      const std::ptrdiff_t second = run.count > 1 ? params.rows->dilation * stride : 0;
      const std::ptrdiff_t third = (run.count - 1) * second;
      const std::ptrdiff_t step = run.outputs > 1 ? params.rows->stride * stride : 0;
      const float scale = Fold::kAdds ? params.scale(static_cast<double>(run.divisor)) : 1;
      for (std::int64_t j = 0; j < run.outputs; ++j, ++y) {
        const std::byte* src =
            block.src + p * block.planes.src_stride + run.first * stride + j * step;
        const auto across = [&](auto piece) RESPOOL_BODY {
          auto sum = piece.template load<T>(src, 0);
          if (!Fold::kAdds || run.count > 1) {
            sum = Fold::combine(sum, piece.template load<T>(src + second, 0));
          }
          if (!Fold::kAdds || run.count > 2) {
            sum = Fold::combine(sum, piece.template load<T>(src + third, 0));
          }
          return Fold::finish(sum, scale);
        };
        const auto fetch = [&](std::int64_t x) RESPOOL_BODY {
          Lookahead::at(src, ahead + 4 * x * sizeof(T)).template fetch<4 * kWidth * sizeof(T)>();
        };
        halver.run(across, fetch,
                   block.dst + p * block.planes.dst_stride + y * block.rows.dst_stride,
                   y < spilling);
      }
    }
  }
}

template <class Fold, class T, bool kPadded>
void halve(const Block& block, const Halve& params) {
  std::int64_t overread = 0;
  if constexpr (!kIsRare<Fold>) {
    const auto is_readable = [&](std::int64_t plane) {
      const std::ptrdiff_t reach = plane * block.planes.src_stride +
                                   (block.rows.range->in_count - 1) * block.rows.src_stride +
                                   (block.columns.range->in_count + kWidth) * sizeof(T);
      return !block.readable.empty() &&
             reach <= block.readable.data() + block.readable.size() - block.src;
    };
    overread = block.planes.count;
    while (overread > 0 && !is_readable(overread - 1)) --overread;
    halve_planes<Fold, T, kPadded, true>(block, params, 0, overread);
  }
  halve_planes<Fold, T, kPadded, false>(block, params, overread, block.planes.count);
}

}  // namespace

Kernel<Halve> find(const Halve& params) {
  return WalkedTypes::find(params.src_type, [&]<class T>() {
    const auto for_fold = [&]<class Fold>() {
      return params.columns->pad_begin == 1 ? halve<Fold, T, true> : halve<Fold, T, false>;
    };
    return params.is_max() ? find_max(params, for_fold)
                           : for_fold.template operator()<Sum<false>>();
  });
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
