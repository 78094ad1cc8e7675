// Sums of integers within rows at stride 1, at a cost that does not grow with their length.
#include "kernels/pool/horizontal_integer_sum.hpp"

#include "dispatch/pool/family.hpp"
#include "dispatch/pool/pooling.hpp"

namespace respool::pool {
namespace {
namespace horizontal_integer_sum {

void offer(const Job& job, const Buffer& src, Offers& offers) {
  // Only an exact sum allows a sample to be taken out again.
  const Folding* folding = job.next(src);
  if (folding == nullptr || job.problem.fold != Fold::sum || is_float(job.input.type) ||
      folding->in_lanes || !folding->alone()) {
    return;
  }
  const int axis = folding->axis;
  const Windows& windows = *job.axes[axis].windows;
  // A shorter window is quicker tap by tap. A much longer one than the row is mostly padding, which
  // the kernel goes through too.
  if (!windows.adaptive && windows.dilation == 1 && windows.stride == 1 && windows.kernel > 4 &&
      windows.kernel <= 2 * windows.in_length &&
      static_cast<double>(pixel_of(job, src, axis)) <= lanes_of(job, DataType::float32) &&
      is_row_of_pixels(job, src, axis)) {
    offers.add(job.after(src).in_scratch(type_of_sums(job, src)));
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
  // Each tile must first fill a whole window, so it should be several windows long.
  needs.least[axis] = static_cast<double>(job.axes[axis].span()) / 2;
  needs.liked[axis] = 16 * needs.least[axis];
  return needs;
}

Status prepare(Builder& builder) {
  const int axis = builder.folding().axis;
  return builder.add(loops_along(builder),
                     HorizontalIntegerSum{builder.conversion(), builder.axes[axis].windows,
                                          pixel_of(builder.job, builder.pass.src, axis)});
}

}  // namespace horizontal_integer_sum
}  // namespace

const PassKind kHorizontalIntegerSum{
    .name = "pool/horizontal_integer_sum",
    .offer = horizontal_integer_sum::offer,
    .has_kernel = takes_types<HorizontalIntegerSum>,
    .cost = horizontal_integer_sum::cost,
    .needs = horizontal_integer_sum::needs,
    .prepare = horizontal_integer_sum::prepare,
};

}  // namespace respool::pool
