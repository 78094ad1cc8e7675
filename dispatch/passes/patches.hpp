// What the passes that follow Patches share. Each Patch loads `vectors` neighbouring vectors.
#pragma once

#include "dispatch/passes/builder.hpp"
#include "kernels/params/patches.hpp"

namespace respool {

// Whether each output's taps lie within one load, and the axis's rows can be loaded.
bool can_patch(const Job& job, const Buffer& src, int index, int vectors);

// How many elements an average Patch computes.
double patch_yield(const Job& job, const Buffer& src, int index, int vectors);

Status pack_patches(const Builder& builder, int index, int loaded, Patches& params);

}  // namespace respool
