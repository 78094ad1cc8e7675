// Repacks target-neutral tables for the kernels that want a value in each lane.
#pragma once

#include "dispatch/tiling.hpp"
#include "kernels/kernel.hpp"

namespace respool {

// Sets `setup.steps`. If `in_place`, the source is the caller's, and no load may leave its row.
Status pack_steps(const Axis& axis, const AxisTiling& tiling, const KernelSet& kernels,
                  bool in_place, Arena& arena, Setup& setup);

// Sets the reciprocal divisors of a stepped mean.
Status pack_scales(Arena& arena, Setup& setup);

// Sets all but `interleaved`.
Status pack_factors(const Problem& problem, DataType in_type, Arena& arena,
                    ChannelFactors& factors);

inline float reciprocal(std::int64_t divisor) {
  return divisor == 0 ? 0 : 1 / static_cast<float>(divisor);
}

}  // namespace respool
