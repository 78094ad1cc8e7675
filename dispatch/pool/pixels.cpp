// Pooling by small windows on two axes or more in one loop, with channels in lanes.
#include "kernels/pool/pixels.hpp"

#include "dispatch/pool/family.hpp"
#include "dispatch/pool/pooling.hpp"

namespace respool::pool {
namespace {
namespace pixels {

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
  const TwoAxes two = outer_then_inner(job, src);
  if (two.foldings == 0 || !is_mean_or_max(job, src) || !can_walk(*job.axes[two.inner].windows) ||
      !has_channels_in_lanes(job, src, src.order, two.inner)) {
    return;
  }
  if (const double taps = taps_across(job, two); taps == 0 || taps > kMostFusedTaps) return;
  offer_walk(job, src, two, has_channels_in_lanes(job, job.output, src.order, two.inner), offers);
}

// Even a masked store pays for each cache line under the whole vector. So channels that fill only
// half of a vector are quicker in AVX2's, and so are one and a half where the arithmetic is light.
bool suits_half_width(const Job& job, const Pass& pass) {
  const std::int64_t channels = job.axes[innermost(job.axes, pass.src)].out_length;
  if (channels <= kMostFloatLanes)
    return kMostFloatLanes / 2 <= channels && channels < kMostFloatLanes;
  return channels <= kMostFloatLanes * 3 / 2 && pass.src.type == DataType::float32 &&
         job.axes[two_axes(job, pass).inner].windows->kernel == 3;
}

bool suits_in_order(const Job& job, const Pass& pass) {
  const TwoAxes two = two_axes(job, pass);
  const Windows& rows = *job.axes[two.outer].windows;
  const Windows& columns = *job.axes[two.inner].windows;
  const std::int64_t channels = job.axes[innermost(job.axes, pass.src)].out_length;
  const bool is_legal = channels % kChannelsInOrder == 0 && two.further.none() && can_walk(rows) &&
                        rows.kernel == columns.kernel && is_among(kTapsInOrder, rows.kernel);
  // The kernel makes a call for each source pixel, which pays only if the pixel is much work: for a
  // 3x3 window, 192 channels at stride 1, or else 256.
  return is_legal && job.tuning.has_cheap_ring && pass.src.place == Place::input &&
         columns.stride < columns.kernel &&
         channels * columns.kernel >= (columns.stride == 1 ? 576 : 768);
}

constexpr Variant kHalfWidth{"half_width", suits_half_width, true};
constexpr Variant kInOrder{"in_order", suits_in_order};
constexpr std::array kVariants{&kHalfWidth, &kInOrder};

bool has_kernel(const Job& job, const Pass& pass, const Vectors& vectors) {
  return pass.is(kInOrder) ? takes_types_and_combine<PixelsInOrder>(job, pass, vectors)
                           : takes_types_and_combine<Pixels>(job, pass, vectors);
}

bool makes_two_rows(const Job& job, const Pass& pass) {
  return pass.is(kInOrder) && job.axes[two_axes(job, pass).outer].windows->stride == 1;
}

double cost(const Job& job, const Pass& pass) {
  // Without weights, a pool spends less on each tap than a filter does.
  constexpr double kShare = 0.7;
  const TwoAxes two = two_axes(job, pass);
  const double taps = taps_across(job, two);
  if (!pass.is(kInOrder)) return kShare * cost_of_pixels(job, pass, taps);
  const double loads = makes_two_rows(job, pass) ? (taps + 1) / 2 : taps;
  return kShare * elements_in(job.axes, pass.dst) / lanes_of(job, DataType::float32) *
         (job.axes[two.inner].step() * (loads * job.tuning.load + 1) + taps / 4 + job.tuning.store);
}

Needs needs(const Job& job, const Pass& pass) {
  Needs needs = needs_of_pixels(job, pass);
  if (makes_two_rows(job, pass)) needs.multiple[two_axes(job, pass).outer] = 2;
  return needs;
}

Status prepare(Builder& builder) {
  const TwoAxes two = two_axes(builder.job, builder.pass);
  const Pixels params{pooling(builder), builder.axes[two.outer].windows,
                      builder.axes[two.inner].windows, builder.streams_dst()};
  const Loops loops = loops_over_pixels(builder);
  if (builder.pass.is(kInOrder)) return add_pooling(builder, loops, PixelsInOrder{params});
  return add_pooling(builder, loops, params);
}

}  // namespace pixels
}  // namespace

const PassKind kPixels{
    .name = "pool/pixels",
    .offer = pixels::offer,
    .has_kernel = pixels::has_kernel,
    .variants = pixels::kVariants,
    .cost = pixels::cost,
    .needs = pixels::needs,
    .prepare = pixels::prepare,
};

}  // namespace respool::pool
