// Maxima with their positions in long contiguous windows, such as those of global pooling.
#include "kernels/params/locate.hpp"

#include "dispatch/passes/common.hpp"

namespace respool {
namespace {
namespace locate {

void offer(const Job& job, const Buffer& src, Offers& offers) {
  const Folding* folding = job.next(src);
  if (folding == nullptr || !job.problem.with_indices || src.positions || !job.has_vectors() ||
      !folding->alone() || (src.type != lane_type(job, src) && !widens(job, src))) {
    return;
  }
  const int axis = folding->axis;
  if (job.axes[axis].windows->dilation == 1 && job.axes[axis].taps() >= kNarrowestRow &&
      pixel_of(job, src, axis) <= kWidestLocatedPixel && is_row_of_pixels(job, src, axis)) {
    offers.add(job.after(src));
  }
}

double cost(const Job& job, const Pass& pass) {
  const int axis = job.next(pass.src)->axis;
  const double lanes = lanes_of(job, pass.dst.type);
  const auto pixel = static_cast<double>(pixel_of(job, pass.src, axis));
  const double per_vector = pass.src.type == pass.dst.type ? 2.5 : 4;
  // The lanes meet one by one.
  return elements_in(job.axes, pass.dst) *
         (60 / pixel + 4 * std::ceil(4 / pixel) * lanes +
          per_vector * static_cast<double>(job.axes[axis].taps()) / lanes);
}

Needs needs(const Job& job, const Pass& pass) {
  return whole_pixels(job, pass.src, job.next(pass.src)->axis);
}

Status prepare(Builder& builder) {
  const int axis = builder.folding().axis;
  Loops loops = loops_along(builder);
  loops.columns.loop.index_step = builder.axes[axis].index_step;
  return builder.add(loops,
                     Locate{builder.conversion(), builder.axes[axis].windows,
                            pixel_of(builder.job, builder.pass.src, axis), builder.positions()});
}

}  // namespace locate
}  // namespace

const PassKind kLocate{"locate", locate::offer, locate::cost, locate::needs, locate::prepare};

}  // namespace respool
