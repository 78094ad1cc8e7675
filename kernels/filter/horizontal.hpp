// A short filter within dense rows of float32 or float64, whose pixels have few channels:
//
//   out[y][x] = sum over t of w[x][t] * in[y][source[x][t]]
//
// Each Patch has a load for each tap, so the taps of one output may lie any distance apart. The
// usual counts of taps, 2 to 4 and 6, have unrolled loops.
#pragma once

#include "kernels/common/patches.hpp"
#include "kernels/finders.hpp"
#include "tables/types.hpp"

namespace respool::filter {

// How many rows share each load of a Patch's entries.
inline constexpr int kHorizontalRows = 4;

// NEON has the registers to share them among more.
constexpr int most_horizontal_rows(const Vectors& vectors) {
  return vectors == kNeonVectors ? 2 * kHorizontalRows : kHorizontalRows;
}

struct Horizontal : Conversion {
  Patches patches{};
  // Whether a window is a vector, whose places count 4 bytes. With AVX-512 it always is, and with
  // AVX2 it may be. Otherwise it is one block of 16 bytes, and places count bytes.
  bool whole_window = false;
  bool streams_dst = false;  // Whether the destination is worth prefetching.

  static constexpr bool takes(const Vectors& /*vectors*/, DataType src, DataType dst) {
    return src == dst && is_float(src) && bytes_of(src) >= 4;
  }
};

RESPOOL_VECTOR_KERNELS(Horizontal)

}  // namespace respool::filter
