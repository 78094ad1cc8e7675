// The pooling operators as Problems.
#pragma once

#include "tables/problem.hpp"

namespace respool {

// `op` is one of the max, average and Lp pools.
Status pool_shape(const Operator& op, const Dims& input_shape, Dims& shape);
Status pose_pool(const Operator& op, const Layouts& layouts, Arena& arena, Problem& problem);

}  // namespace respool
