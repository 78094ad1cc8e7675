// Interpolation across rows in fixed point. Its scalar kernel takes any layout.
#include "kernels/params/weigh_bytes.hpp"

#include "dispatch/passes/common.hpp"

namespace respool {
namespace {
namespace weigh_bytes {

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
  return builder.add(loops_across(builder),
                     WeighBytes{builder.conversion(), builder.axes[builder.folding().axis].filter,
                                builder.streams_src(), builder.streams_dst()});
}

}  // namespace weigh_bytes
}  // namespace

const PassKind kWeighBytes{"weigh bytes", weigh_bytes::offer, weigh_bytes::cost, needs_across,
                           weigh_bytes::prepare};

}  // namespace respool
