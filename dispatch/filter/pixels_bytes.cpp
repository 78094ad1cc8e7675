// A linear filter on two axes of 8-bit samples in one loop, with channels in lanes.
#include "kernels/filter/pixels_bytes.hpp"

#include "dispatch/common/two_axes.hpp"
#include "dispatch/filter/family.hpp"

namespace respool::filter {
namespace {
namespace pixels_bytes {

void offer(const Job& job, const Buffer& src, Offers& offers) {
  if (!job.arithmetic.fixed_point || job.arithmetic.count != 2) return;
  const TwoAxes two = outer_then_inner(job, src);
  if (two.foldings == 0) return;
  const Filter& first = *job.axes[two.outer].filter;
  const Filter& walked = *job.axes[two.inner].filter;
  if (!first.fixed.sums && !walked.fixed.sums && first.most_taps == 2 && walked.most_taps == 2 &&
      has_channels_in_lanes(job, src, src.order, two.inner) &&
      has_channels_in_lanes(job, job.output, src.order, two.inner)) {
    offers.add(job.output);
  }
}

double cost(const Job& job, const Pass& pass) {
  const TwoAxes two = two_axes(job, pass);
  const Axis& walked = job.axes[two.inner];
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
       .per_vector = 1.2 * turns + 2.0 / 3 + job.tuning.store / 2,
       .per_row = pieces * (1.5 + 2 * turns + 40 / static_cast<double>(walked.out_length)),
       .parts = 2 * turns + 1});
}

Status prepare(Builder& builder) {
  const TwoAxes two = two_axes(builder.job, builder.pass);
  PixelsBytes params{builder.conversion(), builder.axes[two.outer].filter};
  RESPOOL_TRY(pack_walked_filter(builder.axes[two.inner], builder.arena, params.walked));
  return builder.add(loops_over_pixels(builder), params);
}

}  // namespace pixels_bytes
}  // namespace

const PassKind kPixelsBytes{
    .name = "filter/pixels_bytes",
    .offer = pixels_bytes::offer,
    .has_kernel = takes_types<PixelsBytes>,
    .cost = pixels_bytes::cost,
    .needs = needs_of_pixels,
    .prepare = pixels_bytes::prepare,
};

}  // namespace respool::filter
