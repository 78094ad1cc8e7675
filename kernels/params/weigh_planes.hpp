// Interpolation of planes: within each source row by permutes, and then by a walk down the rows.
// Both axes have the same number of taps.
#pragma once

#include "kernels/kinds.hpp"
#include "kernels/params/patches.hpp"
#include "kernels/params/walk.hpp"

namespace respool {

// Four lanes are too few for the taps of four outputs.
constexpr PatchLoads usual_loads(const Vectors& vectors) {
  return vectors.bytes > 16 ? PatchLoads::one : PatchLoads::adjacent;
}

// Eight are too few for those of several channels.
constexpr bool may_load_apart(const Vectors& vectors) { return vectors.bytes == 32; }

struct WeighPlanes : Conversion {
  Patches patches{};
  WalkedFilter walked{};
  // For two taps: whether to write whole rows in turn, and hold the last two sources in memory.
  // No source row is then short, and for a float32 output the Patches may load apart.
  bool in_order = false;
  bool streams_dst = false;
};

}  // namespace respool
