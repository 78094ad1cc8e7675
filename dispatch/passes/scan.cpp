// Sums of integers within rows at stride 1, at a cost that does not grow with their length.
#include "kernels/params/scan.hpp"

#include "dispatch/passes/common.hpp"

namespace respool {
namespace {
namespace scan {

void offer(const Job& job, const Buffer& src, Offers& offers) {
  if (!sums_may_run(job, src)) return;
  const int axis = job.next(src)->axis;
  const Windows& windows = *job.axes[axis].windows;
  // The kernel goes through the padding too.
  if (windows.stride == 1 && windows.kernel <= 2 * windows.in_length &&
      static_cast<double>(pixel_of(job, src, axis)) <= lanes_of(job, DataType::float32) &&
      is_row_of_pixels(job, src, axis)) {
    offers.add(job.after(src).in_scratch(DataType::float32));
  }
}

double cost(const Job& job, const Pass& pass) {
  const int axis = job.next(pass.src)->axis;
  const double lanes = lanes_of(job, DataType::float32);
  const double per_vector = 2 * load_cost(job, pass.src.type) + std::log2(lanes) + 2;
  const auto span = static_cast<double>(job.axes[axis].span() * pixel_of(job, pass.src, axis));
  return cost_of(job, pass,
                 {.row = row_along(job, pass, axis),
                  .lanes = lanes,
                  .per_vector = per_vector,
                  .per_row = 80 + span / lanes * per_vector});
}

Needs needs(const Job& job, const Pass& pass) {
  const int axis = job.next(pass.src)->axis;
  Needs needs = whole_pixels(job, pass.src, axis);
  // Each tile starts with a whole window.
  needs.least[axis] = static_cast<double>(job.axes[axis].span()) / 2;
  needs.liked[axis] = 16 * needs.least[axis];
  return needs;
}

Status prepare(Builder& builder) {
  const int axis = builder.folding().axis;
  return builder.add(loops_along(builder), Scan{builder.conversion(), builder.axes[axis].windows,
                                                pixel_of(builder.job, builder.pass.src, axis)});
}

}  // namespace scan
}  // namespace

const PassKind kScan{"scan", scan::offer, scan::cost, scan::needs, scan::prepare};

}  // namespace respool
