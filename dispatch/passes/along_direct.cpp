// Interpolation within a few long rows, for which packing a table would take longer than the run.
#include "kernels/params/along_direct.hpp"

#include "dispatch/passes/common.hpp"

namespace respool {
namespace {
namespace along_direct {

void offer(const Job& job, const Buffer& src, Offers& offers) {
  const Folding* folding = job.next(src);
  if (folding == nullptr || !job.weighs_floats() || !job.computes_in_vectors(src) ||
      src.type != DataType::float32) {
    return;
  }
  const Axis& axis = job.axes[folding->axis];
  if (axis.taps() != axis.span() || axis.taps() < 2 || axis.taps() > kMostDirectTaps ||
      pixel_of(job, src, folding->axis) != 1 || !is_row_of_pixels(job, src, folding->axis)) {
    return;
  }
  offer_folded(job, job.after(src),
               job.output.type == src.type && fits_output_along(job, src, folding->axis), offers);
}

double cost(const Job& job, const Pass& pass) {
  const Axis& axis = job.axes[job.next(pass.src)->axis];
  const double lanes = lanes_of(job, DataType::float32);
  const auto taps = static_cast<double>(axis.taps());
  // Sources that two vectors do not span are loaded one by one, as are those at a row's end.
  const double singly = 2 * lanes * taps;
  return cost_of(job, pass,
                 {.row = static_cast<double>(axis.out_length),
                  .lanes = lanes,
                  .per_vector = 5 * taps + (axis.step() < 2 ? 0 : singly),
                  .per_row = 2 * singly});
}

Status prepare(Builder& builder) {
  return builder.add(loops_along(builder),
                     AlongDirect{builder.axes[builder.folding().axis].filter});
}

}  // namespace along_direct
}  // namespace

const PassKind kAlongDirect{"along direct", along_direct::offer, along_direct::cost, nullptr,
                            along_direct::prepare};

}  // namespace respool
