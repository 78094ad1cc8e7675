// Repacks a target-neutral filter, or picks, into the Steps that permuting kernels follow.
#pragma once

#include "dispatch/tiling.hpp"
#include "kernels/kernel.hpp"

namespace respool {

// Fills in `setup.steps`. If the source is the caller's, no load leaves its row.
Status pack_steps(const Axis& axis, const AxisTiling& tiling, Arena& arena, Setup& setup);

}  // namespace respool
