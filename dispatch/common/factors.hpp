// The scale and bias of fused preprocessing, packed for its kernels.
#pragma once

#include "dispatch/schedule/job.hpp"
#include "kernels/common/factors.hpp"

namespace respool {

Status pack_factors(const Job& job, Arena& arena, ChannelFactors& factors);

}  // namespace respool
