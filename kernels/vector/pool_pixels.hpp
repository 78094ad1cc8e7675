// Where pooling with channels in lanes finds its ring.
#pragma once

#include "kernels/params/pool_pixels.hpp"
#include "kernels/vector/vector.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {

// For parameters that are `in_order`. Null if the walk must serve.
Kernel<PoolPixels> find_in_order(const PoolPixels& params);

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
