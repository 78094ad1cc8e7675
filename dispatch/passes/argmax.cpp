// Maxima across rows that carry their positions.
#include "kernels/params/argmax.hpp"

#include "dispatch/passes/common.hpp"

namespace respool {
namespace {
namespace argmax {

void offer(const Job& job, const Buffer& src, Offers& offers) {
  const Folding* folding = job.next(src);
  if (folding == nullptr || !job.problem.with_indices) return;
  const bool loads = src.type == lane_type(job, src) || widens(job, src);
  offers.add(job.after(src), job.has_vectors() && loads && pixel_of(job, src, folding->axis) > 1);
}

double cost(const Job& job, const Pass& pass) {
  const Folding& folding = *job.next(pass.src);
  const double taps = taps_of(job, folding);
  if (!pass.vectorized) return scalar_cost(job, pass, taps);
  const double row = row_across(job, pass, folding.axis);
  return cost_of(job, pass,
                 {.row = row,
                  .lanes = lanes_of(job, pass.dst.type),
                  .per_vector = 2.5 * taps + 2 * job.tuning.store,
                  .per_row = 6 + taps * (3 + widening_cost(job, pass, row)),
                  .parts = taps + 2});
}

Status prepare(Builder& builder) {
  const int axis = builder.folding().axis;
  builder.list_runs(axis);
  return builder.add(loops_across(builder),
                     Argmax{builder.conversion(), builder.axes[axis].windows, builder.positions()});
}

}  // namespace argmax
}  // namespace

const PassKind kArgmax{"argmax", argmax::offer, argmax::cost, nullptr, argmax::prepare};

}  // namespace respool
