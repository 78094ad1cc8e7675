// Interpolation across rows. Its scalar kernel takes any filter and any layout.
#include "kernels/params/weigh.hpp"

#include "dispatch/passes/common.hpp"

namespace respool {
namespace {

void offer(const Job& job, const Buffer& src, Offers& offers) {
  const Folding* folding = job.next(src);
  if (folding == nullptr || job.problem.fold != Fold::weigh) return;
  if (!job.computes_in_vectors(src) || pixel_of(job, src, folding->axis) == 1) {
    return offer_scalar(job, job.after(src), offers);
  }
  offer_folded(
      job, job.after(src),
      converts_one_side(src.type, job.output.type) && fits_output_across(job, src, folding->axis),
      offers);
}

double cost(const Job& job, const Pass& pass) {
  const Folding& folding = *job.next(pass.src);
  const double taps = taps_of(job, folding);
  if (!pass.vectorized) return scalar_cost(job, pass, taps);
  // Bytes with fixed-point weights are multiplied two rows at a time.
  const bool fixed_point =
      job.axes[folding.axis].filter->fixed_weights != nullptr && is_8_bit_integer(pass.src.type);
  const double per_tap = fixed_point ? 0.7 * job.tuning.load : load_cost(job, pass.src.type);
  return cost_of(job, pass,
                 {.row = row_across(job, pass, folding.axis),
                  .lanes = lanes_of(job, DataType::float32),
                  .per_vector = taps * per_tap + store_cost(job, pass.dst.type),
                  .per_row = 4 + taps,
                  .parts = taps + 8});
}

// Each source row is loaded several times, so it starts on a vector. But pixels that a pass across
// rows has written must stay dense, or it could not run on from one into the next.
Needs needs(const Job& job, const Pass& pass) {
  const int axis = job.next(pass.src)->axis;
  const bool has_rows =
      axis < job.arithmetic.innermost() && pass.src.folded[job.arithmetic.innermost()];
  return {.aligned_axis = job.has_vectors() && has_rows ? axis : kNoAxis};
}

Status prepare(Builder& builder) {
  return builder.add(loops_across(builder),
                     Weigh{builder.conversion(), builder.axes[builder.folding().axis].filter,
                           builder.src.place == Place::input, builder.streams_dst()});
}

}  // namespace

const PassKind kWeigh{"weigh", offer, cost, needs, prepare};

}  // namespace respool
