// Nearest that takes each column twice, as most networks' decoders do:
//
//   out[z][y][x] = in[pick_z[z]][pick_y[y]][x / 2]
//
// It needs no table. A tile has whole dense rows, and a source row fills at least one vector.
#pragma once

#include "kernels/finders.hpp"

namespace respool::nearest {

struct Doubled {
  std::int64_t pixel_bytes = 1;   // 1, 2, 4 or 8.
  bool streams_dst = false;       // Whether the destination is worth prefetching.
  bool overflows_caches = false;  // Whether whole lines of it are better stored past the caches.

  static constexpr bool takes(const Vectors& vectors) { return vectors.specialised; }
};

RESPOOL_VECTOR_KERNELS(Doubled)

}  // namespace respool::nearest
