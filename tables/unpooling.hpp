// MaxUnpool as a Problem.
#pragma once

#include "tables/problem.hpp"

namespace respool {

Status unpool_shape(const MaxUnpool& op, const Dims& input_shape, Dims& shape);
Status pose_unpool(const MaxUnpool& op, const Layouts& layouts, Problem& problem);

}  // namespace respool
