// Pooling by small windows on two axes or more in one loop, with channels in lanes.
#include "kernels/params/pool_pixels.hpp"

#include "dispatch/passes/walk.hpp"

namespace respool {
namespace {
namespace pool_pixels {

// The taps that make one source pixel of the walk, or zero if some window has none.
double taps_across(const Job& job, const TwoAxes& two) {
  double taps = 1;
  for (int axis = 0; axis < job.axes.rank; ++axis) {
    if (axis != two.outer && !two.further[axis]) continue;
    taps *= job.axes[axis].windows->none_empty() ? static_cast<double>(job.axes[axis].taps()) : 0;
  }
  return taps;
}

void offer(const Job& job, const Buffer& src, Offers& offers) {
  if ((job.problem.fold != Fold::max && !job.problem.mean) || !is_walked(job, src.type)) return;
  const TwoAxes two = outer_then_inner(job, src);
  if (two.foldings == 0 || !has_channels_in_lanes(job, src, src.order, two.inner) ||
      !can_walk(*job.axes[two.inner].windows)) {
    return;
  }
  if (const double taps = taps_across(job, two); taps == 0 || taps > kMostFusedTaps) return;
  offer_same_type(job, src, job.after(src, two.foldings),
                  has_channels_in_lanes(job, job.output, src.order, two.inner), offers);
}

double cost(const Job& job, const Pass& pass) {
  // Without weights, a walk spends less on each tap.
  return 0.7 * cost_of_pixels(job, pass, taps_across(job, two_axes(job, pass)));
}

Status prepare(Builder& builder) {
  const TwoAxes two = two_axes(builder.job, builder.pass);
  return builder.add(loops_over_pixels(builder),
                     PoolPixels{builder.pooling(), builder.axes[two.outer].windows,
                                builder.axes[two.inner].windows, channels_in_lanes(builder),
                                builder.streams_dst()});
}

}  // namespace pool_pixels
}  // namespace

const PassKind kPoolPixels{"pool pixels", pool_pixels::offer, pool_pixels::cost, needs_of_pixels,
                           pool_pixels::prepare};

}  // namespace respool
