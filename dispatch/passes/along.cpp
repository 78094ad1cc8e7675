// Interpolation within rows, by permutes.
#include "kernels/params/along.hpp"

#include "dispatch/passes/common.hpp"
#include "dispatch/passes/steps.hpp"

namespace respool {
namespace {
namespace along {

void offer(const Job& job, const Buffer& src, Offers& offers) {
  const Folding* folding = job.next(src);
  if (folding == nullptr || !job.weighs_floats() || !job.has_vectors() ||
      src.type != lane_type(job, src) || !job.axes[folding->axis].filter->uniform() ||
      pixel_of(job, src, folding->axis) >= kNarrowestRow || !can_permute(job, src, folding->axis)) {
    return;
  }
  offer_folded(job, job.after(src),
               job.output.type == src.type && fits_output_along(job, src, folding->axis), offers);
}

double cost(const Job& job, const Pass& pass) {
  const int axis = job.next(pass.src)->axis;
  return permuting_cost(job, pass, axis) + packing_cost(job.axes[axis]);
}

Needs needs(const Job& job, const Pass& pass) { return permuting_needs(job, pass); }

Status prepare(Builder& builder) {
  Along params;
  params.precise = builder.job.precise(builder.pass.src);
  RESPOOL_TRY(pack_permutation(builder, params));
  return builder.add(loops_along(builder), params);
}

}  // namespace along
}  // namespace

const PassKind kAlong{"along", along::offer, along::cost, along::needs, along::prepare};

}  // namespace respool
