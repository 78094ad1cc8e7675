// Long contiguous windows. The columns are outputs, and need not be contiguous.
#pragma once

#include "kernels/params/pooling.hpp"

namespace respool {

// A contiguous sum runs in this many logical lanes on every target, two terms at a time.
inline constexpr std::int64_t kReduceLanes = 16;
inline constexpr std::int64_t kReduceBlock = 2 * kReduceLanes * kSumBlock;

inline constexpr std::int64_t kWidestReducedPixel = 48;

struct Reduce : Pooling {
  const Windows* windows = nullptr;
  // For a vector kernel: the neighbouring channels in a column, each of which has its own lanes.
  std::int64_t pixel = 1;
};

}  // namespace respool
