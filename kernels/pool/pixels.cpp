// Each output row lists its source rows, and is then one walk, as kernels/simd/walk_pixels.hpp
// describes. Each length of the walked window has its own kernel.
#include "kernels/pool/pixels.hpp"

#include "kernels/pool/folds_simd.hpp"
#include "kernels/simd/walk_pixels.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::pool::RESPOOL_TARGET {
namespace {

[[maybe_unused]] HWY_NOINLINE void list_source_rows(const Block& block, const Pixels& params,
                                                    std::int64_t output, PixelRow& row) {
  const Range& range = *block.planes.range;
  const Window window = params.first->at(range.out_begin + output);
  row.count = 0;
  for (const OuterTap& outer : block.outer_taps) {
    for (std::int64_t t = 0; t < window.count; ++t) {
      const std::int64_t source = window.first - range.in_begin + t * params.first->dilation;
      row.rows[row.count++] = block.src + outer.offset + source * block.planes.src_stride;
    }
  }
  row.scale = params.scale(window, block);
}

template <class Fold, class T, int kTaps>
void pool_pixels(const Block& block, const Pixels& params) {
  const auto course = WindowCourse<kTaps>::of(*params.walked, *block.rows.range);
  const Segments segments = choose_segments<T>(block, kTaps, params.streams_dst);
  PixelRow row;
  for (std::int64_t y = 0; y < block.planes.count; ++y) {
    list_source_rows(block, params, y, row);
    walk_pixels<Loaded<T>, T, kIsRare<Fold> ? 1 : kMostWalkedVectors<kTaps>>(
        course, Fold{}, block, row, block.dst + y * block.planes.dst_stride, segments);
  }
}

}  // namespace

Kernel<Pixels> find(const Pixels& params) {
  return find_pooling(params, [&]<class Fold, class T, class Out>() {
    return find_taps<kWalkedTapsOf<T>>(
        params.walked->kernel, []<int kTaps>() { return pool_pixels<WalkedFold<Fold>, T, kTaps>; });
  });
}

}  // namespace respool::pool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
