// Resize as a Problem.
#pragma once

#include "tables/problem.hpp"
#include "tables/resize_axes.hpp"

namespace respool {

Status resize_shape(const Resize& op, const Dims& input_shape, Dims& shape);
Status pose_resize(const Resize& op, const Layouts& layouts, Arena& arena, Problem& problem);

// The steps of pose_resize() that labels and frames share.

// Sets the fold, and whether its input or its filter needs float64.
void pose_fold(const Resize& op, DataType input_type, Problem& problem);

Status read_channel_axis(const Resize& op, std::size_t rank, std::size_t& axis);

// Takes the scales, biases and extrapolation values, for an output of this shape.
Status pose_channels(const Resize& op, const ResizeAxes& axes, const Dims& shape, Problem& problem);

}  // namespace respool
