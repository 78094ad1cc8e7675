// An 8-bit picture of up to four interleaved channels, at half its height and half its width:
//
//   out[y][x] = (in[2y][2x] + in[2y][2x + 1] + in[2y + 1][2x] + in[2y + 1][2x + 1] + 2) / 4
//
// That is what a linear or an area filter computes at this ratio, and it needs no table. The
// columns are output pixels.
#pragma once

#include "kernels/finders.hpp"
#include "tables/types.hpp"

namespace respool::filter {

inline constexpr std::int64_t kMostHalvedChannels = 4;
inline constexpr std::int64_t kShortestHalvedRow = 16;  // In bytes of the output.

struct HalveBytes : Conversion {
  std::int64_t pixel = 1;  // Elements in a column.

  static constexpr bool takes(const Vectors& vectors, DataType src, DataType dst) {
    return vectors.specialised && is_8_bit_integer(src) && dst == src;
  }
};

RESPOOL_VECTOR_KERNELS(HalveBytes)

}  // namespace respool::filter
