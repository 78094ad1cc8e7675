// Spreads scales and divisors over columns, for kernels that want a value in each lane.
#pragma once

#include "kernels/kernel.hpp"
#include "tables/problem.hpp"

namespace respool {

// Sets the reciprocal divisors of a stepped mean.
Status pack_scales(Arena& arena, Setup& setup);

// Sets the counts and divisors of an integer average, for columns `setup.pixel` wide.
Status pack_divisors(const Windows& windows, Arena& arena, Setup& setup);

// Sets all but `interleaved`.
Status pack_factors(const Problem& problem, DataType in_type, Arena& arena,
                    ChannelFactors& factors);

}  // namespace respool
