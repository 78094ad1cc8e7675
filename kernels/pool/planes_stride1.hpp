// A small square window at stride 1, over planes or narrow pixels:
//
//   row[y][x][c] = fold over the taps t of column window x of in[y][t][c]
//   out[j][x][c] = fold over the taps y of row window j of row[y][x][c]
//
// The lanes hold neighbouring elements of a row. No window is empty.
#pragma once

#include "kernels/pool/pool.hpp"

namespace respool::pool {

// The most elements from a window's first tap in a row to its last.
inline constexpr std::int64_t kFarthestShift = 96;

struct PlanesStride1 : Pooling {
  const Windows* columns = nullptr;
  const Windows* rows = nullptr;  // They satisfy can_walk(), and are as long as the columns'.
  std::int64_t pixel = 1;         // Elements in a column.
  bool streams_dst = false;       // Whether the destination is worth prefetching.
  // For a mean: a factor for each element of a whole output row.
  const float* scales = nullptr;

  static constexpr auto takes = pools_two_axes;
};

RESPOOL_VECTOR_KERNELS(PlanesStride1)

}  // namespace respool::pool
