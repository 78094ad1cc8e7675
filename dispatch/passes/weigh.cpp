// Interpolation across rows. Its scalar kernel takes any filter and any layout.
#include "kernels/params/weigh.hpp"

#include "dispatch/passes/common.hpp"

namespace respool {
namespace {
namespace weigh {

void offer(const Job& job, const Buffer& src, Offers& offers) {
  const Folding* folding = job.next(src);
  if (folding == nullptr || !job.weighs_floats()) return;
  const bool wide = loads_in_wide_lanes(job, src);
  if (!(wide || job.computes_in_vectors(src)) || pixel_of(job, src, folding->axis) == 1) {
    return offer_scalar(job, job.after(src), offers);
  }
  const DataType type = job.output.type;
  const bool has_type =
      wide ? type == DataType::float64 : is_float(type) && converts_one_side(src.type, type);
  offer_folded(job, job.after(src), has_type && fits_output_across(job, src, folding->axis),
               offers);
}

double cost(const Job& job, const Pass& pass) {
  const Folding& folding = *job.next(pass.src);
  const double taps = taps_of(job, folding);
  if (!pass.vectorized) return scalar_cost(job, pass, taps);
  const double row = row_across(job, pass, folding.axis);
  return cost_of(
      job, pass,
      {.row = row,
       .lanes = lanes_of(job, lane_type(job, pass.src)),
       .per_vector = taps * load_cost(job, pass.src.type) + store_cost(job, pass.dst.type),
       .per_row = 4 + taps + (job.precise(pass.src) ? taps * widening_cost(job, pass, row) : 0),
       .parts = taps + 8});
}

Status prepare(Builder& builder) {
  return builder.add(loops_across(builder),
                     Weigh{builder.conversion(), builder.axes[builder.folding().axis].filter,
                           builder.streams_src(), builder.streams_dst()});
}

}  // namespace weigh
}  // namespace

const PassKind kWeigh{"weigh", weigh::offer, weigh::cost, needs_across, weigh::prepare};

}  // namespace respool
