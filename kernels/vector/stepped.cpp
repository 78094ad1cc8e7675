// Shape::stepped: pooling within rows that hold their padding, so that there is no border. Each
// tap is one unaligned load; at stride 2, every other result is kept.
#include "kernels/vector/ops.hpp"
#include "kernels/vector/pieces.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

// `kTaps` is 0 when the count is not fixed.
template <class Fold, class Out, int kStride, int kTaps, class D>
HWY_INLINE void step_rows(D d, const Block& block, const Setup& setup) {
  using T = hn::TFromD<D>;
  const Fold fold{setup.power};
  const std::int64_t taps = kTaps == 0 ? setup.windows->kernel : kTaps;
  const std::int64_t spacing = setup.windows->dilation * setup.pixel;
  const std::int64_t length = block.columns.count * setup.pixel;
  const float scale = setup.scale;
  const float* scales =
      setup.scales == nullptr ? nullptr : setup.scales + block.first_output * setup.pixel;
  for (std::int64_t y = 0; y < block.rows.count; ++y) {
    const T* src = elements<T>(block.src + y * block.rows.src_stride);
    for_each_piece(d, length, [&]<class Piece>(Piece piece) RESPOOL_BODY {
      constexpr int kFolded = Piece::kVectors * kStride;
      const T* tap = src + piece.x * kStride;
      hn::Vec<D> folded[kFolded];
      for (int i = 0; i < kFolded; ++i) folded[i] = fold.start(hn::LoadU(d, tap + i * kLanes<D>));
      for (std::int64_t t = 1; t < taps; ++t) {
        tap += spacing;
        for (int i = 0; i < kFolded; ++i)
          folded[i] = fold.add(folded[i], hn::LoadU(d, tap + i * kLanes<D>));
      }
      hn::Vec<D> results[Piece::kVectors];
      for (int i = 0; i < Piece::kVectors; ++i) {
        results[i] = kStride == 1
                         ? folded[i]
                         : hn::ConcatEven(d, folded[kStride * (i + 1) - 1], folded[kStride * i]);
        if constexpr (Fold::kAdds) {
          results[i] = hn::Mul(results[i], scales == nullptr
                                               ? hn::Set(d, scale)
                                               : hn::LoadU(d, scales + piece.x + i * kLanes<D>));
        }
      }
      piece.template store<Out>(results, block.dst + y * block.rows.dst_stride);
    });
  }
}

template <class Fold, class In, class Out>
void stepped(const Block& given, const Setup& setup) {
  const Block block = given;
  const std::int64_t taps = setup.windows->kernel;
  with_fitting_vector(hn::ScalableTag<In>{}, block.columns.count * setup.pixel,
                      [&](auto d) RESPOOL_BODY {
                        if (setup.windows->stride == 1) {
                          if (taps == 3) return step_rows<Fold, Out, 1, 3>(d, block, setup);
                          return step_rows<Fold, Out, 1, 0>(d, block, setup);
                        }
                        if (taps == 2) return step_rows<Fold, Out, 2, 2>(d, block, setup);
                        if (taps == 3) return step_rows<Fold, Out, 2, 3>(d, block, setup);
                        step_rows<Fold, Out, 2, 0>(d, block, setup);
                      });
}

}  // namespace
}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();

respool::Kernel respool::RESPOOL_TARGET::find_stepped(const Setup& setup) {
  if (setup.src_type != DataType::float32) {
    if (setup.op != Op::max || setup.dst_type != setup.src_type) return nullptr;
    return ByteTypes::find(setup.src_type, []<class T>() { return stepped<Max<false>, T, T>; });
  }
  if (setup.op == Op::sum) {
    return FloatTypes::find(setup.dst_type,
                            []<class Out>() { return stepped<Sum<false>, float, Out>; });
  }
  if (setup.dst_type != DataType::float32) return nullptr;
  if (setup.op == Op::power_sum) return stepped<Sum<true>, float, float>;
  return setup.op == Op::max ? stepped<Max<true>, float, float> : stepped<Max<false>, float, float>;
}
