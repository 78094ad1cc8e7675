// Long overlapping windows across rows, at a cost that does not grow with their length.
#include "kernels/pool/sliding.hpp"

#include "dispatch/pool/family.hpp"
#include "dispatch/pool/pooling.hpp"

namespace respool::pool {
namespace {
namespace sliding {

// A sum of floats slides exactly if the arithmetic says so. Maxima and integer sums are the same in
// any order, so they may slide wherever their windows overlap, unless the order decides a tie.
bool is_allowed(const Job& job, const Folding& folding) {
  const Windows* windows = job.axes[folding.axis].windows;
  if (windows->adaptive || !folding.alone() || folding.in_lanes) return false;
  if (job.problem.with_indices && !job.arithmetic.compares_positions) return false;
  if (job.problem.fold == Fold::sum && is_float(job.input.type)) return folding.slides;
  return windows->out_length > 2 && windows->kernel > 2 &&
         windows->most_taps() * windows->out_length > 2 * windows->in_length;
}

void offer(const Job& job, const Buffer& src, Offers& offers) {
  const Folding* folding = job.next(src);
  if (folding == nullptr || !is_allowed(job, *folding)) return;
  Buffer dst = job.after(src);
  if (job.problem.fold == Fold::sum) dst.type = lane_type(job, src);
  // The kernel keeps its suffixes in the destination, so that must have the type of the lanes.
  const bool ends = job.complete(dst) && dst.type == job.output.type;
  const bool has_rows = pixel_of(job, src, folding->axis) > 1;
  if (has_rows && type_of_sums(job, src) == DataType::int32)
    offers.add(dst.in_scratch(DataType::int32));
  if (has_rows && offers.add(dst)) {
    if (ends && fits_output_across(job, src, folding->axis)) offers.add(job.output);
  } else {
    offers.add_scalar(ends ? job.output : dst);
  }
}

double cost(const Job& job, const Pass& pass) {
  const Axis& axis = job.axes[job.next(pass.src)->axis];
  const Windows& windows = *axis.windows;
  // Each input is in one suffix and one prefix.
  const double loads =
      1 + std::min(static_cast<double>(axis.taps()),
                   2 * static_cast<double>(axis.in_length) / static_cast<double>(axis.out_length));
  // The outputs that share a pivot also share the cost of starting there. With dilation they are
  // few.
  const double per_hinge =
      std::min(static_cast<double>(windows.kernel * std::gcd(windows.stride, windows.dilation)) /
                   axis.step(),
               static_cast<double>(axis.out_length) / static_cast<double>(windows.dilation));
  if (!pass.vectorized) return scalar_cost(job, pass, loads + 3);
  const double each = job.problem.with_indices ? 3 : 1;
  return cost_of(job, pass,
                 {.row = row_across(job, pass, job.next(pass.src)->axis),
                  .lanes = lanes_of(job, pass.dst.type),
                  .per_vector = each * (loads * job.tuning.load + 2 * job.tuning.store + 1),
                  .per_row = 5 + 40 / std::max(per_hinge, 1.0),
                  .parts = loads + 2});
}

Needs needs(const Job& job, const Pass& pass) {
  const int axis = job.next(pass.src)->axis;
  Needs needs;
  // Each tile reads up to a span more than its own share.
  const double in_span = static_cast<double>(job.axes[axis].span()) / job.axes[axis].mean_step();
  needs.least[axis] = in_span / 2;
  if (job.problem.fold == Fold::sum) needs.liked[axis] = in_span;
  return needs;
}

Status prepare(Builder& builder) {
  // Only the vector kernels take planes, which then share the divisions that find a Hinge.
  return add_pooling(
      builder, loops_across(builder, builder.pass.vectorized),
      Sliding{pooling(builder), builder.axes[builder.folding().axis].windows, positions(builder)});
}

}  // namespace sliding
}  // namespace

const PassKind kSliding{
    .name = "pool/sliding",
    .offer = sliding::offer,
    .has_kernel = takes_types_and_combine<Sliding>,
    .variants = kBorrowedVariant,
    .cost = sliding::cost,
    .needs = sliding::needs,
    .prepare = sliding::prepare,
};

}  // namespace respool::pool
