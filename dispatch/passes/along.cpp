// Interpolation within rows, by permutes.
#include "kernels/params/along.hpp"

#include "dispatch/passes/common.hpp"
#include "dispatch/passes/steps.hpp"

namespace respool {
namespace {

// Packing the table of a long row that does not repeat takes as long as many runs, and a kernel
// that packs it as it goes is nearly as quick for a few rows.
bool reads_filter(const Job& job, const Buffer& src) {
  const int index = job.next(src)->axis;
  const Axis& axis = job.axes[index];
  const auto in_length = static_cast<double>(axis.in_length);
  return !job.precise(src) && axis.out_length >= kShortestRepeatedAxis &&
         axis.taps() == axis.span() && 2 <= axis.taps() && axis.taps() <= kMostDirectTaps &&
         pixel_of(job, src, index) == 1 && elements_in(job.axes, src) <= 2 * in_length &&
         is_row_of_pixels(job, src, index);
}

void offer(const Job& job, const Buffer& src, Offers& offers) {
  const Folding* folding = job.next(src);
  if (folding == nullptr || !job.weighs_floats() || !job.has_vectors() ||
      src.type != lane_type(job, src) || !job.axes[folding->axis].filter->uniform() ||
      pixel_of(job, src, folding->axis) >= kNarrowestRow ||
      !(reads_filter(job, src) || can_permute(job, src, folding->axis))) {
    return;
  }
  offer_folded(job, job.after(src),
               job.output.type == src.type && fits_output_along(job, src, folding->axis), offers);
}

double cost(const Job& job, const Pass& pass) {
  // The other routes would spend more than their run on their tables.
  if (reads_filter(job, pass.src))
    return elements_in(job.axes, pass.dst) / lanes_of(job, pass.dst.type);
  return permuting_cost(job, pass, job.next(pass.src)->axis);
}

Needs needs(const Job& job, const Pass& pass) { return permuting_needs(job, pass); }

Status prepare(Builder& builder) {
  Along params;
  params.precise = builder.job.precise(builder.pass.src);
  if (reads_filter(builder.job, builder.pass.src)) {
    params.direct = builder.axes[builder.folding().axis].filter;
  } else {
    RESPOOL_TRY(pack_permutation(builder, params));
  }
  return builder.add(loops_along(builder), params);
}

}  // namespace

const PassKind kAlong{"along", offer, cost, needs, prepare};

}  // namespace respool
