// Pooling two rows on each outer axis, and then each two neighbouring columns. Every window is
// full, so the rows have a single Run.
#pragma once

#include "kernels/params/pooling.hpp"

namespace respool {

struct Pairs : Pooling {
  const Windows* windows = nullptr;  // Of the rows.
  std::int64_t row = 1;              // Outputs in each, before any tiling.
  // If not zero, each maximum's position goes this many bytes after it.
  std::int64_t dst_positions = 0;
  bool streams_src = false;  // Whether the source is worth prefetching.
};

}  // namespace respool
