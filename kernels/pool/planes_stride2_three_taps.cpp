// Three columns at stride 2; planes_stride2.hpp has the formula. Two taps of each window are an
// even and an odd lane. If the row is padded, the remaining tap is the odd lane of the window
// before, and otherwise it is the even lane of the window after. So it takes no load, only a
// rotation by one lane, with the lane at the edge carried over from the neighbouring vector.
#include "kernels/pool/folds_simd.hpp"
#include "kernels/pool/planes_stride2.hpp"
#include "kernels/simd/pieces.hpp"
#include "kernels/simd/prefetch.hpp"
#include "tables/arena.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::pool::RESPOOL_TARGET {
namespace {

// The permute that moves each of every_other()'s lanes to the place of the next output, or of the
// previous one, and wraps around.
template <bool kToNext>
HWY_INLINE auto rotation_by_one() {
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

// What is the same for every row. A row has `kVectors` of outputs, or any number if that is 0. If
// `kOverreads`, its last load is whole, and may run on into whatever follows the row.
template <class Fold, class T, bool kPadded, bool kOverreads, int kVectors>
struct ThreeTapRow {
  using V = hn::Vec<Floats>;
  const float* scales;
  // Where the last vector of outputs starts, how many it has, and the real columns that it loads.
  std::int64_t last;
  std::int64_t stored;
  std::int64_t left;
  hn::Mask<Floats> is_real[2];
  decltype(rotation_by_one<kPadded>()) rotation;

  static HWY_INLINE ThreeTapRow of(const Stride2ThreeTaps& params, std::int64_t inputs) {
    const std::int64_t outputs = params.columns->out_length;
    const std::int64_t last = (kVectors != 0 ? kVectors - 1 : (outputs - 1) / kWidth) * kWidth;
    const std::int64_t left = inputs - 2 * last;
    const auto first = [](std::int64_t count) RESPOOL_BODY {
      return hn::FirstN(Floats{}, std::clamp<std::int64_t>(count, 0, kWidth));
    };
    return {params.scales,
            last,
            outputs - last,
            left,
            {first(left), first(left - kWidth)},
            rotation_by_one<kPadded>()};
  }

  // `across(piece, i)` folds the source rows, and `fetch(x)` prefetches for the outputs at x. If
  // the row `spills`, its last store may be whole.
  template <class Across, class Fetch>
  HWY_INLINE void run(const Across& across, const Fetch& fetch, float row_scale, std::byte* dst,
                      bool spills) const {
    const Floats d;
    const auto load_end = [&](std::int64_t x, std::int64_t count) RESPOOL_BODY {
      return kOverreads ? across(Whole<Floats, 1>{x}, 0) : across(Partial<Floats>{count, x}, 0);
    };
    const auto put = [&](V result, std::int64_t x, bool whole) RESPOOL_BODY {
      result = in_order(result);
      if constexpr (Fold::kRounds) {
        result = finish_last_axis<Fold>(result, row_scale, hn::LoadU(d, scales + x));
      }
      if (HWY_LIKELY(whole)) return Whole<Floats, 1>{x}.template store<T>({result}, dst);
      Partial<Floats>{stored, x}.template store<T>({result}, dst);
    };
    // `join` makes the remaining taps from two rotated vectors. Vectors of 16 bytes are shifted
    // into each other in one step, and need no rotating first.
    const auto rotate = [&](V v) RESPOOL_BODY {
      return kWidth == 4 ? v : hn::TableLookupLanes(v, rotation);
    };
    const auto join = [&](V earlier, V later) RESPOOL_BODY {
      constexpr int kKept = kPadded ? 1 : kWidth - 1;
      if constexpr (kWidth == 4) return hn::CombineShiftRightLanes<4 - kKept>(d, later, earlier);
      return hn::IfThenElse(hn::FirstN(d, kKept), earlier, later);
    };
    V rotated = Fold::identity(d);
    // Without padding, the first two taps of a vector of outputs wait here for the next vector.
    V waiting = rotated;
    const auto take = [&](V low, V high, std::int64_t x, bool whole) RESPOOL_BODY {
      fetch(x);
      const V even = every_other<false>(d, low, high);
      const V odd = every_other<true>(d, low, high);
      const V newest = rotate(kPadded ? odd : even);
      if constexpr (kPadded) {
        put(Fold::combine(Fold::combine(join(rotated, newest), even), odd), x, whole);
      } else {
        if (x > 0) put(Fold::combine(waiting, join(rotated, newest)), x - kWidth, true);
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
      const std::int64_t count = left - half * kWidth;
      if (count <= 0) return Fold::identity(d);
      const V columns = load_end(2 * last + half * kWidth, std::min(count, kWidth));
      return hn::IfThenElse(is_real[half], columns, Fold::identity(d));
    };
    const bool whole = spills || stored == kWidth;
    take(at_end(0), at_end(1), last, whole);
    if constexpr (!kPadded) {
      const V next =
          left > 2 * kWidth ? rotate(load_end(2 * (last + kWidth), 1)) : Fold::identity(d);
      put(Fold::combine(waiting, join(rotated, next)), last, whole);
    }
  }
};

// Pools the block's planes [begin, end).
template <class Fold, class T, bool kPadded, bool kOverreads, int kVectors = 0>
HWY_NOINLINE void pool_three_taps(const Block& given, const Stride2ThreeTaps& params,
                                  std::int64_t begin, std::int64_t end) {
  const Block block = given;
  const auto row = ThreeTapRow<Fold, T, kPadded, kOverreads, kVectors>::of(
      params, block.columns.range->in_count);
  const std::int64_t stride = block.rows.src_stride;
  const std::int64_t ahead = std::max(2 * kFarAhead, 4 * stride);
  // In dense rows, whatever a row stores past its end is overwritten by those that follow.
  const std::int64_t outputs = row.last + row.stored;
  const bool dense = block.rows.dst_stride == outputs * std::int64_t{sizeof(T)};
  const std::int64_t spilling =
      dense ? block.rows.count - ceil_div(kWidth - row.stored, outputs) : 0;
  for (std::int64_t p = begin; p < end; ++p) {
    std::int64_t y = 0;
    for (const Run run : block.rows.range->runs) {
      // A maximum always loads three rows, and so takes one of a shorter window twice.
      const std::int64_t second = run.count > 1 ? params.rows->dilation * stride : 0;
      const std::int64_t third = (run.count - 1) * second;
      const std::int64_t step = run.outputs > 1 ? params.rows->stride * stride : 0;
      const float scale = Fold::kRounds ? params.scale(static_cast<double>(run.divisor)) : 1;
      for (std::int64_t j = 0; j < run.outputs; ++j, ++y) {
        const std::byte* src =
            block.src + p * block.planes.src_stride + run.first * stride + j * step;
        const auto across = [&](auto piece, int i) RESPOOL_BODY {
          auto sum = piece.template load<Loaded<T>>(src, i);
          if (!Fold::kRounds || run.count > 1) {
            sum = Fold::combine(sum, piece.template load<Loaded<T>>(src + second, i));
          }
          if (!Fold::kRounds || run.count > 2) {
            sum = Fold::combine(sum, piece.template load<Loaded<T>>(src + third, i));
          }
          return finish_first_axis<Fold>(sum, scale);
        };
        // Each output row moves on by two source rows, so it fetches twice what it loads of one.
        const auto fetch = [&](std::int64_t x) RESPOOL_BODY {
          Lookahead::at(src, ahead + 4 * x * sizeof(T)).template fetch<4 * kWidth * sizeof(T)>();
        };
        row.run(across, fetch, scale,
                block.dst + p * block.planes.dst_stride + y * block.rows.dst_stride, y < spilling);
      }
    }
  }
}

// Partial loads are slow, so only the last planes, which nothing readable follows, use them.
template <class Fold, class T, bool kPadded>
void three_taps(const Block& block, const Stride2ThreeTaps& params) {
  std::int64_t overread = 0;
  if constexpr (!kIsRare<Fold>) {
    const std::int64_t reach = (block.rows.range->in_count - 1) * block.rows.src_stride +
                               (block.columns.range->in_count + kWidth) * sizeof(T);
    const auto is_readable = [&](std::int64_t plane) {
      return !block.readable.empty() &&
             plane * block.planes.src_stride + reach <=
                 block.readable.data() + block.readable.size() - block.src;
    };
    overread = block.planes.count;
    while (overread > 0 && !is_readable(overread - 1)) --overread;
    auto planes = pool_three_taps<Fold, T, kPadded, true>;
    // In a row of one or two vectors, a loop would be most of the work.
    if constexpr (std::is_same_v<T, float> && !kIsBasic) {
      const std::int64_t vectors = ceil_div(params.columns->out_length, kWidth);
      if (vectors == 1) planes = pool_three_taps<Fold, T, kPadded, true, 1>;
      if (vectors == 2) planes = pool_three_taps<Fold, T, kPadded, true, 2>;
    }
    planes(block, params, 0, overread);
  }
  pool_three_taps<Fold, T, kPadded, false>(block, params, overread, block.planes.count);
}

}  // namespace

Kernel<Stride2ThreeTaps> find(const Stride2ThreeTaps& params) {
  return find_pooling(params, [&]<class Fold, class T, class Out>() {
    return params.columns->pad_begin == 1 ? three_taps<WalkedFold<Fold>, T, true>
                                          : three_taps<WalkedFold<Fold>, T, false>;
  });
}

}  // namespace respool::pool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
