// Nearest for pixels of up to four bytes that lie far apart in their row:
//
//   out[z][y][x] = in[pick_z[z]][pick_y[y]][pick_x[x]]
//
// A load of a whole vector would hold only a few of them, so each has a load of its own.
#pragma once

#include "kernels/finders.hpp"

namespace respool::nearest {

inline constexpr std::int64_t kWidestLonePixel = 4;
// How many of them are stored together.
inline constexpr int kLonePixels = 4;

struct OneByOne {
  std::int64_t pixel_bytes = 1;
  const std::int32_t* picks = nullptr;  // Of all the columns.
  // A pixel of three bytes is loaded as four, except from this column on, where that fourth byte
  // may lie beyond the source's row.
  std::int64_t exact_from = 0;

  static constexpr bool takes(const Vectors& vectors) { return vectors.specialised; }
};

RESPOOL_VECTOR_KERNELS(OneByOne)

}  // namespace respool::nearest
