// Resampling or pooling planes where outputs lie far apart: two vectors of columns are folded
// across their rows, and then each tap within the row is one permute of that pair. No window is
// empty.
#pragma once

#include "kernels/params/patches.hpp"
#include "kernels/params/pooling.hpp"

namespace respool {

struct Shrink : Pooling {
  bool weighs = false;  // If not, it pools.
  // Of the rows. If neither is set, each row is its own source.
  const Filter* filter = nullptr;
  const Windows* windows = nullptr;
  Patches patches{};
  bool streams_dst = false;
};

}  // namespace respool
