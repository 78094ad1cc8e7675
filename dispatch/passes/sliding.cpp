// Long overlapping maxima across rows, at a cost that does not grow with the window.
#include "kernels/params/sliding.hpp"

#include "dispatch/passes/common.hpp"

namespace respool {
namespace {

void offer(const Job& job, const Buffer& src, Offers& offers) {
  const Folding* folding = job.next(src);
  if (folding == nullptr || job.problem.fold != Fold::max || job.problem.with_indices ||
      !job.computes_in_vectors(src) || folding->in_lanes || !folding->alone()) {
    return;
  }
  const Windows& windows = *job.axes[folding->axis].windows;
  if (windows.adaptive || windows.dilation != 1 || windows.kernel <= 2 * windows.stride ||
      !windows.none_outside() || src.type != job.work_type(src) ||
      pixel_of(job, src, folding->axis) == 1) {
    return;
  }
  offer_folded(job, job.after(src),
               src.type == job.output.type && fits_output_across(job, src, folding->axis), offers);
}

double cost(const Job& job, const Pass& pass) {
  const int axis = job.next(pass.src)->axis;
  const double loads = 2 * job.axes[axis].step() + 1;
  return cost_of(job, pass,
                 {.row = row_across(job, pass, axis),
                  .lanes = lanes_of(job, pass.src.type),
                  .per_vector = loads * job.tuning.load + 2 * job.tuning.store + 1,
                  .per_row = 8,
                  .parts = loads + 2});
}

Needs needs(const Job& job, const Pass& pass) {
  const int axis = job.next(pass.src)->axis;
  Needs needs;
  needs.least[axis] = 2 * static_cast<double>(job.axes[axis].span());
  return needs;
}

Status prepare(Builder& builder) {
  const Loops loops = loops_across(builder);
  // A tile that is one element wide has no columns to put in lanes.
  if (!loops.contiguous) return kPool.prepare(builder);
  return builder.add(loops,
                     Sliding{builder.pooling(), builder.axes[builder.folding().axis].windows});
}

}  // namespace

const PassKind kSliding{"sliding", offer, cost, needs, prepare};

}  // namespace respool
