// Interpolation across rows in fixed point. Its scalar kernel takes any layout.
#include "kernels/filter/vertical_bytes.hpp"

#include "dispatch/common/rules.hpp"
#include "dispatch/filter/family.hpp"

namespace respool::filter {
namespace {
namespace vertical_bytes {

void offer(const Job& job, const Buffer& src, Offers& offers) {
  const Folding* folding = job.next(src);
  if (folding == nullptr || !job.arithmetic.fixed_point) return;
  if (!job.has_vectors() || pixel_of(job, src, folding->axis) == 1) {
    return offer_scalar(job, job.after(src), offers);
  }
  offer_folded(job, job.after(src), fits_output_across(job, src, folding->axis), offers);
}

double cost(const Job& job, const Pass& pass) {
  const Folding& folding = *job.next(pass.src);
  const double taps = taps_of(job, folding);
  if (!pass.vectorized) return scalar_cost(job, pass, taps);
  const double row = row_across(job, pass, folding.axis);
  const double lanes = lanes_of(job, DataType::int16);
  const FixedPoint& fixed = job.axes[folding.axis].filter->fixed;
  const double per_tap = job.tuning.load * (fixed.low_weights != nullptr ? 2.2
                                            : fixed.sums                 ? 1.3
                                                                         : 1);
  return cost_of(job, pass,
                 {.row = row,
                  .lanes = row < lanes ? std::max(lanes / 2, 8.0) : lanes,
                  .per_vector = taps * per_tap + job.tuning.store,
                  .per_row = 5 + taps,
                  .parts = taps + 2});
}

Status prepare(Builder& builder) {
  return builder.add(
      loops_across(builder),
      VerticalBytes{builder.conversion(), builder.axes[builder.folding().axis].filter,
                    builder.streams_src(), builder.streams_dst()});
}

}  // namespace vertical_bytes
}  // namespace

const PassKind kVerticalBytes{
    .name = "filter/vertical_bytes",
    .offer = vertical_bytes::offer,
    .has_kernel = takes_types<VerticalBytes>,
    .cost = vertical_bytes::cost,
    .needs = needs_across,
    .prepare = vertical_bytes::prepare,
};

}  // namespace respool::filter
