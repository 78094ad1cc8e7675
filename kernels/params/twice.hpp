// Nearest that takes each column twice. The columns are outputs, and other loops may have picks.
#pragma once

#include "kernels/kernel.hpp"

namespace respool {

inline constexpr std::int64_t kShortestDoubledRow = 16;  // In bytes of the source.

struct Twice {
  std::int64_t pixel_bytes = 0;   // 1, 2, 4 or 8.
  std::int64_t row_bytes = 0;     // Of the source.
  bool streams_dst = false;       // Whether the destination is worth prefetching.
  bool overflows_caches = false;  // Whether whole lines of it are better stored past the caches.
};

}  // namespace respool
