// Repacks target-neutral tables for the kernels that want a value in each lane.
#pragma once

#include "dispatch/tiling.hpp"
#include "kernels/kernel.hpp"

namespace respool {

// Fills in `setup.steps`. If the source is the caller's, no load leaves its row.
Status pack_steps(const Axis& axis, const AxisTiling& tiling, Arena& arena, Setup& setup);

// Sets the reciprocal divisors of a stepped mean.
Status pack_scales(Arena& arena, Setup& setup);

// Sets the counts and divisors of an integer average, for columns `setup.pixel` wide.
Status pack_divisors(const Windows& windows, Arena& arena, Setup& setup);

// Sets all but `interleaved`.
Status pack_factors(const Problem& problem, DataType in_type, Arena& arena,
                    ChannelFactors& factors);

}  // namespace respool
