// Nearest rounds nothing, so all its axes are one Folding.
#include "dispatch/nearest/family.hpp"

namespace respool::nearest {

Status settle_arithmetic(const Problem& problem, const Layouts& /*layouts*/, Axes& axes,
                         Arena& /*arena*/, Arithmetic& arithmetic) {
  Folding folding{.precise = problem.precise};
  for (int axis = 0; axis < axes.rank; ++axis) {
    if (axes[axis].folded()) folding.axes.set(folding.axis = axis);
  }
  if (folding.axes.any()) arithmetic.foldings[arithmetic.count++] = folding;
  arithmetic.finishes_precisely = problem.precise;
  return {};
}

}  // namespace respool::nearest
