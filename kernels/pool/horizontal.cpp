// Each tap of a vector of windows is one unaligned load. At stride 2, the windows at every column
// are folded and every other result is kept.
#include "kernels/pool/horizontal.hpp"

#include "kernels/pool/folds_simd.hpp"
#include "kernels/simd/pieces.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::pool::RESPOOL_TARGET {
namespace {

// Folds the windows of one piece of outputs. `kTaps` is 3 for three neighbouring taps at stride 2,
// and else 0. The loads may run on past the row, which scratch allows.
template <int kStride, int kTaps, class D, class Fold, class T, class Piece, int kVectors>
HWY_INLINE void fold_shifted_loads(D d, Fold fold, const T* src, Piece piece, std::int64_t taps,
                                   std::int64_t spacing, hn::Vec<D> (&results)[kVectors]) {
  const auto load = [&](std::int64_t x, int i) RESPOOL_BODY {
    const T* start = as_base<kVectors * kStride>(src + x + kStride * piece.x);
    return hn::LoadU(d, start + kStride * piece.offset(i / kStride) + i % kStride * kLanes<D>);
  };
  if constexpr (kTaps == 3 && sizeof(T) > 1) {
    // The first two taps are the even and the odd lanes of the same two loads.
    for (int i = 0; i < kVectors; ++i) {
      const auto both = fold_neighbours<Fold>(d, load(0, 2 * i), load(0, 2 * i + 1));
      results[i] =
          in_order(fold.add(both, every_other<false>(d, load(2, 2 * i), load(2, 2 * i + 1))));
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
HWY_NOINLINE void fold_within_rows(D d, const Block& given, const Horizontal& params) {
  const Block block = given;
  const Fold fold = fold_for<Fold>(params);
  const std::int64_t taps = params.windows->kernel;
  const std::int64_t spacing = params.windows->dilation * params.pixel;
  const std::int64_t length = block.columns.count * params.pixel;
  // Without a table, a mask of zero has every piece load the same scales, so the loop has no test.
  HWY_ALIGN float same[4 * kWidth];
  const auto scale = hn::Set(Floats{}, params.scale(static_cast<double>(taps)));
  unrolled<4>([&](int i) RESPOOL_BODY { hn::Store(scale, Floats{}, same + i * kWidth); });
  const bool tabled = params.scales != nullptr;
  [[maybe_unused]] const float* scales =
      tabled ? params.scales + block.columns.range->out_begin * params.pixel : same;
  [[maybe_unused]] const std::int64_t column_mask = tabled ? -1 : 0;
  constexpr bool kPlain = kIsBulky<Fold> || !std::is_same_v<Out, hn::TFromD<D>>;
  for (std::int64_t y = 0; y < block.rows.count; ++y) {
    const auto* src = elements<hn::TFromD<D>>(block.src + y * block.rows.src_stride);
    for_each_piece<true, kPlain>(d, length, [&]<class Piece>(Piece piece) RESPOOL_BODY {
      hn::Vec<D> results[Piece::kVectors];
      fold_shifted_loads<kStride, kTaps>(d, fold, src, piece, taps, spacing, results);
      if constexpr (Fold::kRounds) {
        const float* own = as_base<Piece::kVectors>(scales + (piece.x & column_mask));
        for (int i = 0; i < Piece::kVectors; ++i) {
          results[i] = hn::Mul(results[i], hn::LoadU(d, own + piece.offset(i)));
        }
      }
      piece.template store<Out>(results, block.dst + y * block.rows.dst_stride);
    });
  }
}

template <class Fold, class In, class Out>
void horizontal(const Block& block, const Horizontal& params) {
  const Windows& windows = *params.windows;
  const std::int64_t length = block.columns.count * params.pixel;
  with_fitting_vector(hn::ScalableTag<In>{}, length, [&](auto d) RESPOOL_BODY {
    if (windows.stride == 1) return fold_within_rows<Fold, Out, 1, 0>(d, block, params);
    if constexpr (!kIsBulky<Fold>) {
      if (windows.kernel == 3 && windows.dilation == 1) {
        return fold_within_rows<Fold, Out, 2, 3>(d, block, params);
      }
    }
    fold_within_rows<Fold, Out, 2, 0>(d, block, params);
  });
}

}  // namespace

Kernel<Horizontal> find(const Horizontal& params) {
  return find_pooling(params,
                      []<class Fold, class In, class Out>() { return horizontal<Fold, In, Out>; });
}

}  // namespace respool::pool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
