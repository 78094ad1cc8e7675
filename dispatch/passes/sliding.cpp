// Long overlapping windows across rows, at a cost that does not grow with their length.
#include "kernels/params/sliding.hpp"

#include "dispatch/passes/common.hpp"

namespace respool {
namespace {
namespace sliding {

// Maxima and integer sums are the same in any order, but ties and float sums are not.
bool is_allowed(const Job& job, const Folding& folding) {
  const Windows* windows = job.axes[folding.axis].windows;
  if (windows == nullptr || windows->adaptive || !folding.alone() || folding.in_lanes) return false;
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
  const bool loads = src.type == dst.type || (is_8_bit_integer(src.type) && !job.precise(src) &&
                                              job.problem.fold == Fold::sum);
  const bool vectors = job.has_vectors() && loads && pixel_of(job, src, folding->axis) > 1;
  if (job.complete(dst) && dst.type == job.output.type &&
      (!vectors || fits_output_across(job, src, folding->axis))) {
    offers.add(job.output, vectors);
  }
  offers.add(dst, vectors);
}

double cost(const Job& job, const Pass& pass) {
  const Axis& axis = job.axes[job.next(pass.src)->axis];
  const Windows& windows = *axis.windows;
  // Each input is in one suffix and one prefix.
  const double loads =
      1 + std::min(static_cast<double>(axis.taps()),
                   2 * static_cast<double>(axis.in_length) / static_cast<double>(axis.out_length));
  // With dilation, a few outputs may be all that share a pivot.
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
  return builder.add(loops_across(builder),
                     Sliding{builder.pooling(), builder.axes[builder.folding().axis].windows,
                             builder.positions()});
}

}  // namespace sliding
}  // namespace

const PassKind kSliding{"sliding", sliding::offer, sliding::cost, sliding::needs, sliding::prepare};

}  // namespace respool
