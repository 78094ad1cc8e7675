// Interpolation on two axes, with channels in lanes.
#include "kernels/params/weigh_pixels.hpp"

#include "kernels/vector/walk_pixels.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

template <class In, class Out, int kTaps>
void weigh_pixels(const Block& block, const WeighPixels& params) {
  const auto course = FilterCourse<kTaps>::of(params.walked, *block.rows.range);
  const Filter& filter = *params.first;
  const Range& range = *block.planes.range;
  const std::ptrdiff_t stride = block.planes.src_stride;
  const Turns turns = choose_turns<Out>(block, kTaps, params.streams_dst);
  PixelRow row;
  for (std::int64_t j = range.out_begin; j < range.out_begin + range.out_count; ++j) {
    const std::int32_t* sources = filter.sources + j * filter.pitch;
    row.count = filter.counts[j];
    for (std::int64_t t = 0; t < row.count; ++t) {
      row.rows[t] = block.src + (sources[t] - range.in_begin) * stride;
      row.weights[t] = filter.weights[j * filter.pitch + t];
    }
    walk_pixels<In, Out, kMostWalkedVectors<kTaps>>(
        course, Weighted{}, block, row, block.dst + (j - range.out_begin) * block.planes.dst_stride,
        turns);
  }
}

}  // namespace

Kernel<WeighPixels> find(const WeighPixels& params) {
  if (const auto narrower = find_narrower(params, is_half_full(params.channels))) return narrower;
  return find_conversion_or_same<Types<float>, FloatTypes>(params, [&]<class In, class Out>() {
    return find_taps<kWalkedFilterTaps>(params.walked.filter->most_taps,
                                        []<int kTaps>() { return weigh_pixels<In, Out, kTaps>; });
  });
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
