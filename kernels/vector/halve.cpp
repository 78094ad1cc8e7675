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

// What is the same for every row. It has `kVectors` of outputs, or any number if that is 0.
template <class Fold, class T, bool kPadded, bool kOverreads, int kVectors>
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
    const std::int64_t last = (kVectors != 0 ? kVectors - 1 : (outputs - 1) / kWidth) * kWidth;
    const std::int64_t left = inputs - 2 * last;
    return {params.scales,
            last,
            outputs - last,
            left,
            {hn::FirstN(d, std::min(left, kWidth)),
             hn::FirstN(d, std::clamp<std::int64_t>(left - kWidth, 0, kWidth))},
            rotation<kPadded>()};
  }

  // `across(piece, i)` folds the source rows, and `fetch(x)` prefetches for the outputs at x. If
  // the row `spills`, its last store may be whole.
  template <class Across, class Fetch>
  HWY_INLINE void run(const Across& across, const Fetch& fetch, std::byte* dst, bool spills) const {
    const Floats d;
    const auto put = [&](V sum, std::int64_t x, bool whole) RESPOOL_BODY {
      sum = in_order(sum);
      if constexpr (Fold::kRounds) sum = hn::Mul(sum, hn::LoadU(d, scales + x));
      if (HWY_LIKELY(whole)) return Whole<Floats, 1>{x}.template store<T>({sum}, dst);
      Part<Floats>{stored, x}.template store<T>({sum}, dst);
    };
    // Sixteen bytes are shifted in one step, and need no rotating first.
    const auto rotated_of = [&](V v) RESPOOL_BODY {
      return kWidth == 4 ? v : hn::TableLookupLanes(v, rotate);
    };
    const auto join = [&](V earlier, V later) RESPOOL_BODY {
      constexpr int kKept = kPadded ? 1 : kWidth - 1;
      if constexpr (kWidth == 4) return hn::CombineShiftRightLanes<4 - kKept>(d, later, earlier);
      return hn::IfThenElse(hn::FirstN(d, kKept), earlier, later);
    };
    // The last rotated vector, and without padding the two taps that wait for the next one.
    V rotated = Fold::identity(d);
    V waiting = rotated;
    const auto with_next = [&](V next)
                               RESPOOL_BODY { return Fold::combine(waiting, join(rotated, next)); };
    const auto take = [&](V low, V high, std::int64_t x, bool whole) RESPOOL_BODY {
      fetch(x);
      const V even = every_other<false>(d, low, high);
      const V odd = every_other<true>(d, low, high);
      const V newest = rotated_of(kPadded ? odd : even);
      if constexpr (kPadded) {
        const V before = join(rotated, newest);
        put(Fold::combine(Fold::combine(before, even), odd), x, whole);
      } else {
        if (x > 0) put(with_next(newest), x - kWidth, true);
        waiting = Fold::combine(even, odd);
      }
      rotated = newest;
    };
    std::int64_t done = 0;
    const auto take_whole = [&]<int kCount>() RESPOOL_BODY {
      for (; done + kCount * kWidth <= last; done += kCount * kWidth) {
        const Whole<Floats, 2 * kCount, false> piece{2 * done};
        V columns[2 * kCount];
        unrolled<2 * kCount>([&](int i) RESPOOL_BODY { columns[i] = across(piece, i); });
        unrolled<kCount>([&](int i) RESPOOL_BODY {
          take(columns[2 * i], columns[2 * i + 1], done + i * kWidth, true);
        });
      }
    };
    if constexpr (kIsNeon && kOverreads) take_whole.template operator()<3>();
    take_whole.template operator()<1>();
    const auto at_end = [&](int half) RESPOOL_BODY {
      const std::int64_t x = 2 * last + half * kWidth;
      const std::int64_t count = left - half * kWidth;
      if (count <= 0) return Fold::identity(d);
      const V sum = kOverreads ? across(Whole<Floats, 1>{x}, 0)
                               : across(Part<Floats>{std::min(count, kWidth), x}, 0);
      return hn::IfThenElse(is_real[half], sum, Fold::identity(d));
    };
    const bool whole = spills || stored == kWidth;
    take(at_end(0), at_end(1), last, whole);
    if constexpr (!kPadded) {
      V next = Fold::identity(d);
      if (left > 2 * kWidth) {
        const std::int64_t x = 2 * (last + kWidth);
        next = kOverreads ? across(Whole<Floats, 1>{x}, 0) : across(Part<Floats>{1, x}, 0);
        next = rotated_of(next);
      }
      put(with_next(next), last, whole);
    }
  }
};

// If `kOverreads`, a row's last load may run on into whatever follows it.
template <class Fold, class T, bool kPadded, bool kOverreads, int kVectors = 0>
HWY_NOINLINE void halve_planes(const Block& given, const Halve& params, std::int64_t begin,
                               std::int64_t end) {
  const Block block = given;
  const auto halver =
      RowHalver<Fold, T, kPadded, kOverreads, kVectors>::of(params, block.columns.range->in_count);
  const std::int64_t stride = block.rows.src_stride;
  const std::int64_t ahead = std::max(2 * kFarAhead, 4 * stride);
  // In dense rows, whatever a row stores past its end is overwritten by those that follow.
  const std::int64_t outputs = halver.last + halver.stored;
  const bool dense = block.rows.dst_stride == outputs * std::int64_t{sizeof(T)};
  const std::int64_t spilling =
      dense ? block.rows.count - ceil_div(kWidth - halver.stored, outputs) : 0;
  for (std::int64_t p = begin; p < end; ++p) {
    std::int64_t y = 0;
    for (const Run run : block.rows.range->runs) {
      // A maximum may take a row twice.
      const std::int64_t second = run.count > 1 ? params.rows->dilation * stride : 0;
      const std::int64_t third = (run.count - 1) * second;
      const std::int64_t step = run.outputs > 1 ? params.rows->stride * stride : 0;
      const float scale = Fold::kRounds ? params.scale(static_cast<double>(run.divisor)) : 1;
      for (std::int64_t j = 0; j < run.outputs; ++j, ++y) {
        const std::byte* src =
            block.src + p * block.planes.src_stride + run.first * stride + j * step;
        const auto across = [&](auto piece, int i) RESPOOL_BODY {
          auto sum = piece.template load<T>(src, i);
          if (!Fold::kRounds || run.count > 1) {
            sum = Fold::combine(sum, piece.template load<T>(src + second, i));
          }
          if (!Fold::kRounds || run.count > 2) {
            sum = Fold::combine(sum, piece.template load<T>(src + third, i));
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
      const std::int64_t reach = plane * block.planes.src_stride +
                                 (block.rows.range->in_count - 1) * block.rows.src_stride +
                                 (block.columns.range->in_count + kWidth) * sizeof(T);
      return !block.readable.empty() &&
             reach <= block.readable.data() + block.readable.size() - block.src;
    };
    overread = block.planes.count;
    while (overread > 0 && !is_readable(overread - 1)) --overread;
    auto planes = halve_planes<Fold, T, kPadded, true>;
    // A loop within a short row would be most of its work.
    if constexpr (std::is_same_v<T, float> && !kIsBasic) {
      const std::int64_t vectors = ceil_div(params.columns->out_length, kWidth);
      if (vectors == 1) planes = halve_planes<Fold, T, kPadded, true, 1>;
      if (vectors == 2) planes = halve_planes<Fold, T, kPadded, true, 2>;
    }
    planes(block, params, 0, overread);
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
