// Pooling within rows that hold their padding, so that there is no border. Each tap is one
// unaligned load; at stride 2, every other result is kept.
#include "kernels/params/stepped.hpp"
#include "kernels/vector/ops.hpp"
#include "kernels/vector/pieces.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

// The folds of a vector's worth of windows. `kTaps` is 0 when the count is not fixed.
template <int kStride, int kTaps, class D, class Fold, class T, class Piece, int kVectors>
HWY_INLINE void fold_windows(D d, Fold fold, const T* src, Piece piece, std::int64_t taps,
                             std::int64_t spacing, hn::Vec<D> (&results)[kVectors]) {
  const auto load = [&](std::int64_t x, int i) RESPOOL_BODY {
    const T* start = as_base<kVectors * kStride>(src + x + kStride * piece.x);
    return hn::LoadU(d, start + kStride * piece.offset(i / kStride) + i % kStride * kLanes<D>);
  };
  if constexpr (kStride == 2 && kTaps != 0 && sizeof(T) > 1) {
    // Neighbouring taps are the even and odd lanes of the same two loads.
    for (int i = 0; i < kVectors; ++i) {
      const auto low = load(0, 2 * i);
      const auto high = load(0, 2 * i + 1);
      results[i] = fold_neighbours<Fold>(d, low, high);
      if constexpr (kTaps >= 3) {
        results[i] =
            fold.add(results[i], every_other<false>(d, load(2, 2 * i), load(2, 2 * i + 1)));
      }
      if constexpr (kTaps == 4) {
        results[i] = fold.add(results[i], every_other<true>(d, load(2, 2 * i), load(2, 2 * i + 1)));
      }
      results[i] = in_order(results[i]);
    }
  } else {
    hn::Vec<D> folded[kVectors * kStride];
    for (int i = 0; i < kVectors * kStride; ++i) folded[i] = fold.start(load(0, i));
    for (std::int64_t t = 1; t < (kTaps == 0 ? taps : kTaps); ++t) {
      for (int i = 0; i < kVectors * kStride; ++i) {
        folded[i] = fold.add(folded[i], load(t * spacing, i));
      }
    }
    for (int i = 0; i < kVectors; ++i) {
      results[i] = kStride == 1
                       ? folded[i]
                       : hn::ConcatEven(d, folded[kStride * (i + 1) - 1], folded[kStride * i]);
    }
  }
}

template <class Fold, class Out, int kStride, int kTaps, class D>
HWY_NOINLINE void step_rows(D d, const Block& block, const Stepped& params) {
  const Fold fold{params.power};
  const Loop rows = block.rows;
  const std::int64_t taps = params.windows->kernel;
  const std::int64_t spacing = params.windows->dilation * params.pixel;
  const std::int64_t length = block.columns.count * params.pixel;
  const std::byte* first_src = block.src;
  std::byte* first_dst = block.dst;
  // Without a table, every vector loads the same scales.
  HWY_ALIGN float same[4 * kWidth];
  const auto scale = hn::Set(Floats{}, params.scale(static_cast<double>(taps)));
  unrolled<4>([&](int i) RESPOOL_BODY { hn::Store(scale, Floats{}, same + i * kWidth); });
  const bool tabled = params.scales != nullptr;
  [[maybe_unused]] const float* scales =
      tabled ? params.scales + block.columns.range->out_begin * params.pixel : same;
  [[maybe_unused]] const std::int64_t column_mask = tabled ? -1 : 0;
  constexpr bool kPlain = kIsRare<Fold> || !std::is_same_v<Out, hn::TFromD<D>>;
  for (std::int64_t y = 0; y < rows.count; ++y) {
    const auto* src = elements<hn::TFromD<D>>(first_src + y * rows.src_stride);
    for_each_piece<true, kPlain>(d, length, [&]<class Piece>(Piece piece) RESPOOL_BODY {
      hn::Vec<D> results[Piece::kVectors];
      fold_windows<kStride, kTaps>(d, fold, src, piece, taps, spacing, results);
      if constexpr (Fold::kRounds) {
        const float* own = as_base<Piece::kVectors>(scales + (piece.x & column_mask));
        for (int i = 0; i < Piece::kVectors; ++i) {
          results[i] = hn::Mul(results[i], hn::LoadU(d, own + piece.offset(i)));
        }
      }
      piece.template store<Out>(results, first_dst + y * rows.dst_stride);
    });
  }
}

template <class Fold, class In, class Out>
void stepped(const Block& block, const Stepped& params) {
  const std::int64_t taps = params.windows->dilation == 1 ? params.windows->kernel : 0;
  with_fitting_vector(
      hn::ScalableTag<In>{}, block.columns.count * params.pixel, [&](auto d) RESPOOL_BODY {
        const bool halves = params.windows->stride == 2;
        if constexpr (!kIsRare<Fold> && !std::is_same_v<Fold, Sum<true>>) {
          if (taps == 3 && halves) return step_rows<Fold, Out, 2, 3>(d, block, params);
          if (taps == 3) return step_rows<Fold, Out, 1, 3>(d, block, params);
          if (taps == 2 && halves) return step_rows<Fold, Out, 2, 2>(d, block, params);
        }
        if constexpr (std::is_same_v<Fold, Max<false>>) {
          if (taps == 5 && !halves) return step_rows<Fold, Out, 1, 5>(d, block, params);
        }
        if constexpr (std::is_same_v<Out, float> && std::is_same_v<Fold, Sum<false>>) {
          if (taps == 4 && halves) return step_rows<Fold, Out, 2, 4>(d, block, params);
        }
        if (halves) return step_rows<Fold, Out, 2, 0>(d, block, params);
        step_rows<Fold, Out, 1, 0>(d, block, params);
      });
}

}  // namespace

Kernel<Stepped> find(const Stepped& params) {
  if (params.src_type == DataType::int16) return stepped<ExactSum, std::int16_t, std::int16_t>;
  if (params.src_type != DataType::float32) {
    return ByteTypes::find(params.src_type, []<class T>() { return stepped<Max<false>, T, T>; });
  }
  if (params.combine == Combine::sum) {
    return WalkedTypes::find(params.dst_type,
                             []<class Out>() { return stepped<Sum<false>, float, Out>; });
  }
  if (params.combine == Combine::power_sum) return stepped<Sum<true>, float, float>;
  return find_max(params, []<class Fold>() { return stepped<Fold, float, float>; });
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
