// Pooling on two axes or more, with channels in lanes.
#include "kernels/vector/pool_pixels.hpp"

#include "kernels/vector/walk_pixels.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

template <class Fold, class T, int kTaps>
void pool_pixels(const Block& block, const PoolPixels& params) {
  const auto course = WindowCourse<kTaps>::of(*params.walked, *block.rows.range);
  const Windows& windows = *params.first;
  const Range& range = *block.planes.range;
  const std::int64_t stride = block.planes.src_stride;
  const Turns turns = choose_turns<T>(block, kTaps, params.streams_dst);
  PixelRow row;
  for (std::int64_t j = 0; j < range.out_count; ++j) {
    const Window window = windows.at(range.out_begin + j);
    row.count = 0;
    for (const OuterTap& outer : block.outer_taps) {
      for (std::int64_t t = 0; t < window.count; ++t) {
        row.rows[row.count++] = block.src + outer.offset +
                                (window.first - range.in_begin + t * windows.dilation) * stride;
      }
    }
    row.scale = params.scale(window, block);
    walk_pixels<T, T, kIsRare<Fold> ? 1 : kMostWalkedVectors<kTaps>>(
        course, Fold{}, block, row, block.dst + j * block.planes.dst_stride, turns);
  }
}

}  // namespace

Kernel<PoolPixels> find(const PoolPixels& params) {
  if (const auto in_order = params.in_order ? find_in_order(params) : nullptr) return in_order;
  if (const auto narrower = find_narrower(
          params, suits_half_vectors(params.channels, params.dst_type, params.walked->kernel)))
    return narrower;
  return WalkedTypes::find(params.src_type, [&]<class T>() {
    return find_taps<kWalkedWindowTaps>(params.walked->kernel, [&]<int kTaps>() {
      if (!params.is_max()) return pool_pixels<Sum<false>, T, kTaps>;
      return find_max(params, []<class Fold>() { return pool_pixels<Fold, T, kTaps>; });
    });
  });
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
