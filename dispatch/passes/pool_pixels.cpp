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

bool can_go_in_order(const Job& job, const TwoAxes& two, std::int64_t channels) {
  const Windows& rows = *job.axes[two.outer].windows;
  return has_ring(job.vectors) && channels % kRingStep == 0 && two.further.none() &&
         can_walk(rows) && is_among(kRingTaps, rows.kernel) &&
         rows.kernel == job.axes[two.inner].windows->kernel;
}

bool goes_in_order(const Job& job, const Pass& pass) {
  const TwoAxes two = two_axes(job, pass);
  const std::int64_t channels = job.axes[innermost(job.axes, pass.src)].out_length;
  if (pass.src.place != Place::input || !can_go_in_order(job, two, channels)) return false;
  const Windows& walked = *job.axes[two.inner].windows;
  if (walked.stride >= walked.kernel) return false;
  // A strided walk over float32 keeps up with memory, and so does any walk in cache.
  const bool walk_keeps_up = (walked.stride > 1 && pass.src.type == DataType::float32) ||
                             bytes_in(job.axes, pass.src) <= job.tuning.cached_bytes;
  if (walk_keeps_up && !job.tuning.has_cheap_ring) return false;
  // Each pixel is a call, which many channels or taps must repay. Narrow types wait less for
  // memory.
  if (pass.src.type != DataType::float32) return channels >= (walked.stride == 1 ? 192 : 512);
  return channels * walked.kernel >= (walked.stride == 1 ? 576 : 768);
}

Needs needs(const Job& job, const Pass& pass) {
  Needs needs = needs_of_pixels(job, pass);
  const int outer = two_axes(job, pass).outer;
  if (goes_in_order(job, pass) && job.axes[outer].windows->stride == 1) needs.multiple[outer] = 2;
  return needs;
}

double cost(const Job& job, const Pass& pass) {
  if (goes_in_order(job, pass)) {
    const TwoAxes two = two_axes(job, pass);
    const auto taps = static_cast<double>(job.axes[two.inner].taps());
    const double loads = job.axes[two.outer].windows->stride == 1 ? (taps + 1) / 2 : taps;
    return 0.7 * elements_in(job.axes, pass.dst) / lanes_of(job, DataType::float32) *
           (job.axes[two.inner].step() * (loads * load_cost(job, pass.src.type) + 1) + taps / 4 +
            store_cost(job, pass.dst.type));
  }
  // Without weights, a walk spends less on each tap.
  return 0.7 * cost_of_pixels(job, pass, taps_across(job, two_axes(job, pass)));
}

Status prepare(Builder& builder) {
  const TwoAxes two = two_axes(builder.job, builder.pass);
  return builder.add(loops_over_pixels(builder),
                     PoolPixels{builder.pooling(), builder.axes[two.outer].windows,
                                builder.axes[two.inner].windows, channels_in_lanes(builder),
                                builder.streams_dst(), goes_in_order(builder.job, builder.pass)});
}

}  // namespace pool_pixels
}  // namespace

const PassKind kPoolPixels{"pool pixels", pool_pixels::offer, pool_pixels::cost, pool_pixels::needs,
                           pool_pixels::prepare};

}  // namespace respool
