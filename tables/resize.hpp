// Resize as a Problem.
#pragma once

#include "tables/problem.hpp"

namespace respool {

Status resize_shape(const Resize& op, const Dims& input_shape, Dims& shape);
Status pose_resize(const Resize& op, const Layouts& layouts, Arena& arena, Problem& problem);

}  // namespace respool
