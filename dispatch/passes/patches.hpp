// What the passes that follow Patches share.
#pragma once

#include "dispatch/passes/builder.hpp"
#include "kernels/params/patches.hpp"

namespace respool {

// Whether each output's taps lie within a Patch's loads, and the axis's rows can be loaded.
bool can_patch(const Job& job, const Buffer& src, int index, PatchLoads loads);

// How many elements an average Patch computes.
double patch_yield(const Job& job, const Buffer& src, int index, PatchLoads loads);

Status pack_patches(const Builder& builder, int index, PatchLoads loads, Patches& params);

}  // namespace respool
