// Pooling across rows, over one axis or several. Its scalar kernel takes any window and layout.
#include "kernels/params/pool.hpp"

#include "dispatch/passes/common.hpp"

namespace respool {
namespace {
namespace pool {

bool has_kernel(const Job& job, const Buffer& src, DataType dst_type) {
  if (job.work_type(src) != DataType::float32) return dst_type == job.work_type(src);
  return is_float(dst_type) && converts_one_side_or_none(src.type, dst_type);
}

void offer(const Job& job, const Buffer& src, Offers& offers) {
  const Folding* folding = job.next(src);
  if (folding == nullptr || job.axes[folding->axis].windows == nullptr || folding->in_lanes ||
      folding->slides || job.problem.with_indices) {
    return;
  }
  const bool loads =
      job.computes_in_vectors(src) || job.sums_in_shorts(src) || loads_in_wide_lanes(job, src);
  if (!loads || pixel_of(job, src, folding->axis) == 1) {
    return offer_scalar(job, job.after(src), offers);
  }
  offer_folded(job, job.after(src),
               has_kernel(job, src, job.output.type) && fits_output_across(job, src, folding->axis),
               offers);
}

double cost(const Job& job, const Pass& pass) {
  const Folding& folding = *job.next(pass.src);
  const double taps = taps_of(job, folding);
  if (!pass.vectorized) return scalar_cost(job, pass, taps);
  const DataType work = job.work_type(pass.src);
  const double row = row_across(job, pass, folding.axis);
  return cost_of(
      job, pass,
      {.row = row,
       .lanes = fitting_lanes(job, work, row),
       .per_vector =
           taps * load_cost(job, pass.src.type, work) + store_cost(job, pass.dst.type, work),
       .per_row = 3 + taps / 2 + (job.precise(pass.src) ? taps * widening_cost(job, pass, row) : 0),
       .parts = taps + 8});
}

Status prepare(Builder& builder) {
  const int axis = builder.folding().axis;
  builder.list_runs(axis);
  return builder.add(
      loops_across(builder, true),
      Pool{builder.pooling(), builder.axes[axis].windows,
           pixel_of(builder.job, builder.pass.src, axis), builder.job.tuning.few_streams});
}

}  // namespace pool
}  // namespace

const PassKind kPool{"pool", pool::offer, pool::cost, nullptr, pool::prepare};

}  // namespace respool
