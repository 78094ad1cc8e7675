// An 8-bit picture halved on both axes by linear or area filters, which then need no table.
#include "kernels/filter/halve_bytes.hpp"

#include "dispatch/common/two_axes.hpp"
#include "dispatch/filter/family.hpp"

namespace respool::filter {
namespace {
namespace halve_bytes {

// Whether output j is the mean of inputs 2j and 2j + 1, with its fraction kept for the next fold.
bool averages_pairs(const Axis& axis) {
  const Filter& filter = *axis.filter;
  const FixedPoint& fixed = filter.fixed;
  if (axis.in_length != 2 * axis.out_length || filter.most_taps != 2 ||
      fixed.rounding == Rounding::whole || fixed.low_weights != nullptr) {
    return false;
  }
  const int half = 1 << (fixed.bits - 1);
  for (std::int64_t j = 0, at = 0; j < axis.out_length; ++j, at += filter.pitch) {
    if (filter.counts[j] != 2 || filter.sources[at] != 2 * j ||
        filter.sources[at + 1] != 2 * j + 1 || fixed.weights[at] != half ||
        fixed.weights[at + 1] != half) {
      return false;
    }
  }
  return true;
}

void offer(const Job& job, const Buffer& src, Offers& offers) {
  if (!job.arithmetic.fixed_point || job.arithmetic.count != 2 || src.foldings > 0) return;
  TwoAxes two = inner_then_outer(job, src);
  if (two.foldings == 0) two = outer_then_inner(job, src);
  if (two.foldings == 0) return;
  const std::int64_t pixel = pixel_of(job, src, two.inner);
  const std::int64_t row = job.axes[two.inner].out_length * pixel;
  // A tile takes whole rows, so they must be short enough for scratch.
  constexpr std::int64_t kLongestRow = 32 << 10;
  if (pixel > kMostHalvedChannels || row < kShortestHalvedRow || row > kLongestRow ||
      !is_row_of_pixels(job, src, two.inner) || !averages_pairs(job.axes[two.inner]) ||
      !averages_pairs(job.axes[two.outer])) {
    return;
  }
  const Buffer folded = job.after(src, two.foldings).in_scratch(src.type);
  offers.add(fits_output_along(job, src, two.inner) && job.complete(folded) ? job.output : folded);
}

double cost(const Job& job, const Pass& pass) {
  const int inner = two_axes(job, pass).inner;
  const double row = row_along(job, pass, inner);
  const double lanes = lanes_of(job, pass.src.type);
  const double loads = pixel_of(job, pass.src, inner) == 3 ? 8 : 4;
  return cost_of(job, pass,
                 {.row = row,
                  .lanes = row < lanes ? kShortestHalvedRow : lanes,
                  .per_vector = loads * job.tuning.load + job.tuning.store,
                  .per_row = 4,
                  .parts = 0});
}

Needs needs(const Job& job, const Pass& pass) {
  const int inner = two_axes(job, pass).inner;
  Needs needs = whole_pixels(job, pass.src, inner);
  needs.whole(job.axes, inner);
  return needs;
}

Status prepare(Builder& builder) {
  const Buffer& src = builder.pass.src;
  const int inner = two_axes(builder.job, builder.pass).inner;
  return builder.add(loops_over_rows(builder),
                     HalveBytes{builder.conversion(), pixel_of(builder.job, src, inner)});
}

}  // namespace halve_bytes
}  // namespace

const PassKind kHalveBytes{
    .name = "filter/halve_bytes",
    .offer = halve_bytes::offer,
    .has_kernel = takes_types<HalveBytes>,
    .cost = halve_bytes::cost,
    .needs = halve_bytes::needs,
    .prepare = halve_bytes::prepare,
};

}  // namespace respool::filter
