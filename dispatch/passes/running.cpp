// Overlapping sums of integers across rows, at a cost that does not grow with their length.
#include "kernels/params/running.hpp"

#include "dispatch/passes/common.hpp"

namespace respool {
namespace {
namespace running {

void offer(const Job& job, const Buffer& src, Offers& offers) {
  if (sums_may_run(job, src) && pixel_of(job, src, job.next(src)->axis) > 1) {
    offers.add(job.after(src).in_scratch(DataType::float32));
  }
}

double cost(const Job& job, const Pass& pass) {
  const int index = job.next(pass.src)->axis;
  const Axis& axis = job.axes[index];
  // Each tile starts with a whole window.
  const double loads =
      3 * axis.step() + static_cast<double>(axis.taps()) / static_cast<double>(axis.out_length);
  return cost_of(job, pass,
                 {.row = row_across(job, pass, index),
                  .lanes = lanes_of(job, DataType::float32),
                  .per_vector = loads * load_cost(job, pass.src.type) + job.tuning.store + 1,
                  .per_row = 12,
                  .parts = loads + 2});
}

Needs needs(const Job& job, const Pass& pass) {
  const int axis = job.next(pass.src)->axis;
  Needs needs;
  needs.least[axis] = static_cast<double>(job.axes[axis].span()) / job.axes[axis].mean_step() / 3;
  return needs;
}

Status prepare(Builder& builder) {
  return builder.add(loops_across(builder),
                     Running{builder.conversion(), builder.axes[builder.folding().axis].windows});
}

}  // namespace running
}  // namespace

const PassKind kRunning{"running", running::offer, running::cost, running::needs, running::prepare};

}  // namespace respool
