// Linear and cubic interpolation on two axes in one loop, with channels in lanes.
#include "kernels/filter/pixels.hpp"

#include "dispatch/common/two_axes.hpp"
#include "dispatch/filter/family.hpp"

namespace respool::filter {
namespace {
namespace pixels {

void offer(const Job& job, const Buffer& src, Offers& offers) {
  if (!job.weighs_floats()) return;
  const TwoAxes two = outer_then_inner(job, src);
  if (two.foldings == 0 || !job.axes[two.outer].filter->uniform() ||
      !is_among(kWalkedFilterTaps, job.axes[two.inner].taps()) ||
      !has_channels_in_lanes(job, src, src.order, two.inner)) {
    return;
  }
  const Buffer folded = job.after(src, two.foldings);
  const bool writes_output =
      job.complete(folded) && has_channels_in_lanes(job, job.output, src.order, two.inner);
  if (!writes_output || !offers.add(job.output)) offers.add(folded);
}

// A walk takes a few channels along the whole row. Where pixels lie a multiple of 1 or 2 KiB apart,
// it keeps hitting the same few sets of the cache, so finishing whole pixels in turn is quicker.
bool suits_in_order(const Job& job, const Pass& pass) {
  const TwoAxes two = two_axes(job, pass);
  const std::int64_t channels = job.axes[innermost(job.axes, pass.src)].out_length;
  if (pass.dst.type != DataType::float32 || job.axes[two.outer].taps() != 2 ||
      job.axes[two.inner].taps() != 2 ||
      channels * bytes_of(DataType::float32) % (kVectorsInOrder * job.vectors.bytes) != 0) {
    return false;
  }
  const std::int64_t bytes = pixel_of(job, pass.src, two.inner) * bytes_of(DataType::float32);
  const double step = job.axes[two.inner].step();
  // When the row shrinks, outputs share no sources, so AVX2's short walks save no loads.
  if (step >= 1.5) return bytes % 1024 == 0 || (job.vectors.bytes == 32 && bytes >= 256);
  // All the outputs of one source are written side by side, and AVX2 keeps up with about three.
  return job.vectors.masks ? bytes % 2048 == 0
                           : job.vectors.bytes > 16 && bytes >= 1024 && step > 0.3;
}

constexpr Variant kInOrder{"in_order", suits_in_order};
constexpr std::array kVariants{&kInOrder};

double cost(const Job& job, const Pass& pass) {
  if (pass.is(kInOrder)) {
    const double produced = std::min(job.axes[two_axes(job, pass).inner].step(), 1.0);
    return elements_in(job.axes, pass.dst) / lanes_of(job, DataType::float32) *
           (1 + produced * std::max(2.0, 3 * job.tuning.load));
  }
  return cost_of_pixels(job, pass, static_cast<double>(job.axes[two_axes(job, pass).outer].taps()));
}

Status prepare(Builder& builder) {
  const TwoAxes two = two_axes(builder.job, builder.pass);
  Pixels params{builder.conversion(), builder.axes[two.outer].filter};
  params.in_order = builder.pass.is(kInOrder);
  params.streams_dst = builder.streams_dst();
  params.overflows_caches = builder.overflows_caches();
  RESPOOL_TRY(pack_walked_filter(builder.axes[two.inner], builder.arena, params.walked));
  return builder.add(loops_over_pixels(builder), params);
}

}  // namespace pixels
}  // namespace

const PassKind kPixels{
    .name = "filter/pixels",
    .offer = pixels::offer,
    .has_kernel = takes_types<Pixels>,
    .variants = pixels::kVariants,
    .cost = pixels::cost,
    .needs = needs_of_pixels,
    .prepare = pixels::prepare,
};

}  // namespace respool::filter
