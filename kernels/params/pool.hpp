// Pooling across rows: the rows are outputs, and each folds whole source rows, once for each
// outer tap.
#pragma once

#include "kernels/params/pooling.hpp"

namespace respool {

struct Pool : Pooling {
  const Windows* windows = nullptr;
  std::int64_t row = 1;      // Elements in each, before any tiling.
  bool few_streams = false;  // Whether a long window should read only a few rows side by side.
};

}  // namespace respool
