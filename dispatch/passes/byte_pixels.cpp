// Linear and cubic interpolation of 8-bit samples on two axes in one loop, with channels in lanes.
#include "kernels/params/byte_pixels.hpp"

#include "dispatch/passes/walk.hpp"

namespace respool {
namespace {
namespace byte_pixels {

void offer(const Job& job, const Buffer& src, Offers& offers) {
  if (!job.arithmetic.fixed_point || job.arithmetic.count != 2) return;
  const TwoAxes two = outer_then_inner(job, src);
  if (two.foldings == 0) return;
  const Filter& first = *job.axes[two.outer].filter;
  const Filter& walked = *job.axes[two.inner].filter;
  if (!first.fixed.sums && !walked.fixed.sums && first.most_taps == walked.most_taps &&
      is_among(kWalkedFilterTaps, walked.most_taps) &&
      has_channels_in_lanes(job, src, src.order, two.inner) &&
      has_channels_in_lanes(job, job.output, src.order, two.inner)) {
    offers.add(job.output);
  }
}

double cost(const Job& job, const Pass& pass) {
  const TwoAxes two = two_axes(job, pass);
  const Axis& walked = job.axes[two.inner];
  const auto taps = static_cast<double>(walked.taps());
  const double turns = turns_per_output(walked);
  const double row = row_across(job, pass, two.inner);
  const double lanes = lanes_of(job, DataType::int16);
  const double vectors = std::ceil(row / lanes);
  const double pieces = std::fmod(row, 4 * lanes) == 0   ? vectors / 4
                        : std::fmod(row, 2 * lanes) == 0 ? vectors / 2
                                                         : vectors;
  return cost_of(
      job, pass,
      {.row = row,
       .lanes = lanes,
       .per_vector = 0.6 * turns * taps + taps / 3 + job.tuning.store / 2,
       .per_row = pieces * (1.5 + 2 * turns + 40 / static_cast<double>(walked.out_length)),
       .parts = turns * taps + 1});
}

Status prepare(Builder& builder) {
  const TwoAxes two = two_axes(builder.job, builder.pass);
  BytePixels params{{builder.conversion(), builder.axes[two.outer].filter}};
  RESPOOL_TRY(pack_walked_filter(builder.axes[two.inner], builder.arena, params.walked));
  return builder.add(loops_over_pixels(builder), params);
}

}  // namespace byte_pixels
}  // namespace

const PassKind kBytePixels{"byte pixels", byte_pixels::offer, byte_pixels::cost, needs_of_pixels,
                           byte_pixels::prepare};

}  // namespace respool
