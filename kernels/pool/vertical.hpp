// Pooling across rows, the general kernel. Each output row folds whole source rows:
//
//   out[y][x] = fold over each outer tap o, then each tap t of window y, of in[o][t][x]
//
// A row is everything that lies inside the pooled axis: a pixel's channels if they come last, or a
// row of a plane. The outer taps are the window on any further axes that are pooled in the same
// pass. With them a window has at most kMostFusedTaps; on one axis it may have any number.
#pragma once

#include "kernels/pool/pool.hpp"

namespace respool::pool {

struct Vertical : Pooling {
  const Windows* windows = nullptr;
  bool few_streams = false;  // Whether a long window should read only a few rows side by side.

  static constexpr bool takes(const Vectors& vectors, DataType src, DataType dst, Combine combine) {
    using enum DataType;
    if (is_left_to_avx2(vectors, src, dst, combine)) return false;
    if (is_wide(dst)) return folds_in_wide_lanes(src, dst, combine);
    if (is_float(src)) {
      return is_float(dst) && converts_one_side_or_none(src, dst) &&
             (combine != Combine::power_sum || dst == float32);
    }
    // Integers are compared as they are. Bytes are added in 16 bits until a sum outgrows those.
    if (combine == Combine::max) return is_narrow_integer(src) && dst == src;
    return combine == Combine::sum && is_narrow_integer(src) &&
           (dst == float32 || (dst == int16 && src != uint16));
  }
};

// The same for a maximum with its position. The destination has the type of the lanes.
struct VerticalIndices : Conversion {
  const Windows* windows = nullptr;
  Positions positions{};

  static constexpr bool takes(const Vectors& vectors, DataType src, DataType dst) {
    return widens_to(src, dst) && !is_left_to_avx2(vectors, src, dst, Combine::max);
  }
};

RESPOOL_VECTOR_KERNELS(Vertical)
RESPOOL_SCALAR_KERNELS(Vertical)
RESPOOL_VECTOR_KERNELS(VerticalIndices)
RESPOOL_SCALAR_KERNELS(VerticalIndices)

}  // namespace respool::pool
