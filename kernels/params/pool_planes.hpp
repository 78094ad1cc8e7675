// Pooling of planes by a square window at stride 1: within each source row by shifted loads, and
// then by a walk down strips of those. No window is empty.
#pragma once

#include "kernels/params/pooling.hpp"
#include "kernels/params/walk.hpp"

namespace respool {

// The most elements from a window's first tap in a row to its last.
inline constexpr std::int64_t kFarthestShift = 96;

struct PoolPlanes : Pooling {
  const Windows* first = nullptr;   // Of the columns.
  const Windows* walked = nullptr;  // Of the rows, and not dilated.
  std::int64_t pixel = 1;           // Elements in a column.
  // For a mean: a factor for each element of a whole output row.
  const float* scales = nullptr;
  bool streams_dst = false;
};

}  // namespace respool
