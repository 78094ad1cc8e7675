// The three kernels of the move family that other families call too. Every build has them.
#pragma once

#include "kernels/finders.hpp"
#include "tables/types.hpp"

namespace respool::move {

// out[y][x] = in[pick(y)][pick(x)], where each Loop has its own picks or none. A source whose
// columns do not advance is one element, repeated.
struct Copy {
  std::int64_t element_bytes = 0;
  bool streams_dst = false;       // Whether the destination is worth prefetching.
  bool overflows_caches = false;  // Whether whole lines of it are better stored past the caches.
};

// out[y][x] = in[y][x] in another type, rounded to nearest even and saturated.
struct Convert : Conversion {
  bool streams_src = false;  // Whether the source is worth prefetching.

  // One side is a type that kernels compute in: float32, float64, or int16 for sums of bytes.
  static constexpr bool takes(const Vectors& /*vectors*/, DataType src, DataType dst) {
    using enum DataType;
    if (src == dst || is_64_bit_integer(src) || is_64_bit_integer(dst)) return false;
    // By way of float32, a 16-bit float would be rounded twice.
    if (src == float64) return dst != float16 && dst != bfloat16;
    return dst == float64 || (is_8_bit_integer(src) && dst == int16) ||
           (fits_float32(src) && fits_float32(dst) && (src == float32 || dst == float32));
  }
};

// out[y][x] = in[y][x] in another memory order: the source's columns and the destination's rows are
// contiguous.
struct Transpose {
  std::int64_t element_bytes = 0;  // 1, 2, 4 or 8.
};

RESPOOL_VECTOR_KERNELS(Copy)
RESPOOL_SCALAR_KERNELS(Copy)
RESPOOL_VECTOR_KERNELS(Convert)
RESPOOL_SCALAR_KERNELS(Convert)
RESPOOL_VECTOR_KERNELS(Transpose)

}  // namespace respool::move
