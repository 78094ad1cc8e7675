// Interpolation of planes: within each source row by permutes, and then by a walk down the rows.
// Both axes have the same number of taps.
#pragma once

#include "kernels/kinds.hpp"
#include "kernels/params/patches.hpp"
#include "kernels/params/walk.hpp"

namespace respool {

// How many vectors each Patch loads. Four lanes are too few for the taps of four outputs.
constexpr int loaded_vectors(const Vectors& vectors) { return vectors.bytes > 16 ? 1 : 2; }

struct WeighPlanes : Conversion {
  Patches patches{};
  WalkedFilter walked{};
  // For two taps: whether to write whole rows in turn, and hold the last two sources in memory.
  bool in_order = false;
  bool streams_dst = false;
};

}  // namespace respool
