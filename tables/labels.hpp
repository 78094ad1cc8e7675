// A resize whose result is labels: `argmax` or `threshold`.
#pragma once

#include "tables/problem.hpp"
#include "tables/resize_axes.hpp"

namespace respool {

inline bool gives_labels(const Resize& op) { return op.argmax || op.threshold.has_value(); }

// Checks the attributes, and turns the shape of the resized values into that of their labels.
Status check_labels(const Resize& op, const ResizeAxes& axes, Dims& shape);

// Checks the types, and sets the problem's finish.
Status pose_labels(const Resize& op, const Layouts& layouts, Problem& problem);

}  // namespace respool
