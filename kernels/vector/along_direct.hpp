// Interpolation within a long row, straight from its Filter.
#pragma once

#include "kernels/params/along.hpp"
#include "kernels/vector/vector.hpp"

namespace respool::RESPOOL_TARGET {

Kernel<Along> find_direct(const Along& params);

}  // namespace respool::RESPOOL_TARGET
