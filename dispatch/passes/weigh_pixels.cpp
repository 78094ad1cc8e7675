// Linear and cubic interpolation on two axes in one loop, with channels in lanes.
#include "kernels/params/weigh_pixels.hpp"

#include "dispatch/passes/walk.hpp"

namespace respool {
namespace {
namespace weigh_pixels {

void offer(const Job& job, const Buffer& src, Offers& offers) {
  if (!job.weighs_floats() || !is_walked(job, src.type)) return;
  const TwoAxes two = outer_then_inner(job, src);
  if (two.foldings == 0 || !job.axes[two.outer].filter->uniform() ||
      !is_among(kWalkedFilterTaps, job.axes[two.inner].taps()) ||
      !has_channels_in_lanes(job, src, src.order, two.inner)) {
    return;
  }
  const Buffer folded = job.after(src, two.foldings);
  const DataType type = job.output.type;
  if (job.complete(folded) && is_walked(job, type) &&
      (src.type == type || src.type == folded.type) &&
      has_channels_in_lanes(job, job.output, src.order, two.inner)) {
    offers.add(job.output);
  } else if (src.type == folded.type) {
    offers.add(folded);
  }
}

bool can_go_in_order(const Job& job, const Pass& pass, const TwoAxes& two) {
  const std::int64_t channels = job.axes[innermost(job.axes, pass.src)].out_length;
  return pass.src.type == DataType::float32 && pass.dst.type == DataType::float32 &&
         job.axes[two.outer].taps() == 2 && job.axes[two.inner].taps() == 2 &&
         channels * bytes_of(DataType::float32) % (kVectorsInOrder * job.vectors.bytes) == 0;
}

// A walk would stride through very wide pixels, into a few sets of the cache.
bool goes_in_order(const Job& job, const Pass& pass) {
  const TwoAxes two = two_axes(job, pass);
  if (!can_go_in_order(job, pass, two)) return false;
  const std::int64_t bytes = pixel_of(job, pass.src, two.inner) * bytes_of(DataType::float32);
  const double step = job.axes[two.inner].step();
  // Where outputs share no sources, a walk with few registers has nothing to repay its turns.
  if (step >= 1.5) return bytes % 1024 == 0 || (job.vectors.bytes == 32 && bytes >= 256);
  // With narrow vectors, many outputs from each source are too many streams.
  return job.vectors.masks ? bytes % 2048 == 0
                           : job.vectors.bytes > 16 && bytes >= 1024 && step > 0.3;
}

double cost(const Job& job, const Pass& pass) {
  if (goes_in_order(job, pass)) {
    const double produced = std::min(job.axes[two_axes(job, pass).inner].step(), 1.0);
    return elements_in(job.axes, pass.dst) / lanes_of(job, DataType::float32) *
           (1 + produced * std::max(2.0, 3 * job.tuning.load));
  }
  return cost_of_pixels(job, pass, static_cast<double>(job.axes[two_axes(job, pass).outer].taps()));
}

Status prepare(Builder& builder) {
  const TwoAxes two = two_axes(builder.job, builder.pass);
  WeighPixels params{builder.conversion(), builder.axes[two.outer].filter};
  params.channels = channels_in_lanes(builder);
  params.in_order = goes_in_order(builder.job, builder.pass);
  params.streams_dst = builder.streams_dst();
  params.overflows_caches = builder.overflows_caches();
  RESPOOL_TRY(pack_walked_filter(builder.axes[two.inner], builder.arena, params.walked));
  return builder.add(loops_over_pixels(builder), params);
}

}  // namespace weigh_pixels
}  // namespace

const PassKind kWeighPixels{"weigh pixels", weigh_pixels::offer, weigh_pixels::cost,
                            needs_of_pixels, weigh_pixels::prepare};

}  // namespace respool
