// Pooling across rows, over one axis or several. Its scalar kernel takes any window and layout.
#include "kernels/params/pool.hpp"

#include "dispatch/passes/common.hpp"

namespace respool {
namespace {

bool has_kernel(const Job& job, const Buffer& src, DataType dst_type) {
  if (job.work_type(src) != DataType::float32) return dst_type == src.type;
  return is_float(dst_type) && converts_one_side_or_none(src.type, dst_type);
}

void offer(const Job& job, const Buffer& src, Offers& offers) {
  const Folding* folding = job.next(src);
  if (folding == nullptr || job.axes[folding->axis].windows == nullptr || folding->in_lanes ||
      job.problem.with_indices) {
    return;
  }
  if (!(job.computes_in_vectors(src) || job.computes_in_wide_lanes(src)) ||
      pixel_of(job, src, folding->axis) == 1) {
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
  // Rows of bytes take narrower vectors rather than partial ones.
  const double lanes = lanes_of(job, work);
  return cost_of(job, pass,
                 {.row = row,
                  .lanes = is_8_bit_integer(work) ? std::clamp(row, 8.0, lanes) : lanes,
                  .per_vector = taps * load_cost(job, pass.src.type, work) +
                                store_cost(job, pass.dst.type, work),
                  .per_row = 3 + taps / 2,
                  .parts = taps + 8});
}

Status prepare(Builder& builder) {
  const int axis = builder.folding().axis;
  builder.list_runs(axis);
  return builder.add(loops_across(builder, true),
                     Pool{builder.pooling(), builder.axes[axis].windows,
                          pixel_of(builder.job, builder.pass.src, axis)});
}

}  // namespace

const PassKind kPool{"pool", offer, cost, nullptr, prepare};

}  // namespace respool
