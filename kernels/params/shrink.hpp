// Resampling or pooling planes where outputs lie far apart: two vectors of columns are folded
// across their rows, and then each tap within the row is one permute of that pair. No window is
// empty.
#pragma once

#include "kernels/params/patches.hpp"
#include "kernels/params/pooling.hpp"

namespace respool {

// How many output rows go in order together.
inline constexpr int kLinearRows = 4;

struct Shrink : Pooling {
  bool weighs = false;  // If not, it pools.
  // Of the rows. If neither is set, each row is its own source.
  const Filter* filter = nullptr;
  const Windows* windows = nullptr;
  Patches patches{};
  // For two taps on both axes of float32: whether to take a few whole rows at a time. No source
  // row is then short.
  bool in_order = false;
  bool streams_dst = false;
};

}  // namespace respool
