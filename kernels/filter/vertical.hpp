// Any filter across rows, in floats. Each output row is a weighted sum of whole source rows:
//
//   out[y][x] = sum over t of w[y][t] * in[source[y][t]][x]
//
// A row is whatever lies inside the filtered axis, such as a picture's row or a pixel's channels.
// This is the family's general kernel: after a transposition it can fold any axis. The usual counts
// of taps, 2 to 4, have unrolled loops, and so do the 6 with which Lanczos enlarges.
#pragma once

#include "kernels/finders.hpp"
#include "tables/types.hpp"

namespace respool::filter {

struct Vertical : Conversion {
  const Filter* filter = nullptr;
  // Whether a side is worth prefetching.
  bool streams_src = false;
  bool streams_dst = false;
  // For float32 and 2 or 4 taps on NEON: whether outputs with the very same sources share loads.
  bool shares_loads = false;

  // A float64 destination means float64 sums, from any source that Convert can widen.
  static constexpr bool takes(const Vectors& /*vectors*/, DataType src, DataType dst) {
    if (dst == DataType::float64) return !is_64_bit_integer(src);
    if (is_16_bit_sample(src)) return dst == DataType::float32;
    if (is_16_bit_sample(dst)) return src == DataType::float32;
    return is_float(dst) && converts_one_side(src, dst);
  }
};

// The same for a filter with Filter::short_sums, which only a resize of 16-bit integers has.
struct VerticalShortSums : Vertical {
  static constexpr bool takes(const Vectors& /*vectors*/, DataType src, DataType dst) {
    if (src == DataType::float32 && dst == src)
      return is_built(DataType::int16) || is_built(DataType::uint16);
    if (src == DataType::float32) return is_16_bit_sample(dst);
    return is_16_bit_sample(src) && dst == DataType::float32;
  }
};

RESPOOL_VECTOR_KERNELS(Vertical)
RESPOOL_VECTOR_KERNELS(VerticalShortSums)
RESPOOL_SCALAR_KERNELS(Vertical)

}  // namespace respool::filter
