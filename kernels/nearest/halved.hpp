// Nearest that takes every other column, as a picture's pyramid does:
//
//   out[z][y][x] = in[pick_z[z]][pick_y[y]][2x + first]
//
// It needs no table. A tile has whole dense rows, an output row fills at least one vector, and a
// source row is at least twice as long.
#pragma once

#include "kernels/finders.hpp"

namespace respool::nearest {

struct Halved {
  std::int64_t pixel_bytes = 1;  // 1, 2, 4 or 8.
  std::int64_t first = 0;        // 0 or 1.
  bool streams_src = false;      // Whether the source is worth prefetching.

  static constexpr bool takes(const Vectors& vectors) { return vectors.specialised; }
};

RESPOOL_VECTOR_KERNELS(Halved)

}  // namespace respool::nearest
