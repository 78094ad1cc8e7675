// The pooling operators, and MaxUnpool, as Problems.
#pragma once

#include "tables/problem.hpp"

namespace respool {

// `op` is any operator but Resize and MaxUnpool.
Status pool_shape(const Operator& op, const Dims& input_shape, Dims& shape);
Status pose_pool(const Operator& op, const Layouts& layouts, Arena& arena, Problem& problem);

Status unpool_shape(const MaxUnpool& op, const Dims& input_shape, Dims& shape);
Status pose_unpool(const MaxUnpool& op, const Layouts& layouts, Problem& problem);

}  // namespace respool
