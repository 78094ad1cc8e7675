// Nearest within dense rows of narrow pixels, of any element type:
//
//   out[z][y][x] = in[pick_z[z]][pick_y[y]][pick_x[x]]
//
// The picks of the columns are packed into Patches, so each vector of outputs takes one load and
// one permute. The rows and the planes follow the picks of their Loops, if they have any.
#pragma once

#include "kernels/common/patches.hpp"
#include "kernels/finders.hpp"

namespace respool::nearest {

struct Permute {
  Patches patches{};
  // What the Patches were packed for, which selects the permute instruction. On AVX2 the vector may
  // be a half one. A window of 16 bytes is repeated in each block of the vector.
  std::int64_t vector_bytes = 0;
  std::int64_t window_bytes = 0;
  std::int64_t lane_bytes = 0;   // 4 if a pixel is a multiple of that, else 1.
  std::int64_t pixel_bytes = 0;  // Of one column.
  bool periodic = false;         // Whether most outputs come from Patches that repeat.
  bool streams_dst = false;      // Whether the destination is worth prefetching.
};

// The same where the columns shrink by half or more, so that a window feeds only part of a vector.
// Its Patches store 16 or 32 bytes and do not repeat, and no source row is shorter than a window.
struct PermuteSparse : Permute {};

RESPOOL_VECTOR_KERNELS(Permute)
RESPOOL_VBMI_KERNELS(Permute)
RESPOOL_VECTOR_KERNELS(PermuteSparse)
RESPOOL_VBMI_KERNELS(PermuteSparse)

}  // namespace respool::nearest
