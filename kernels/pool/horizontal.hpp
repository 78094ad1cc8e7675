// Pooling within rows of planes or of narrow pixels, at stride 1 or 2:
//
//   out[y][x][c] = fold over t of in[y][x * stride + t * dilation][c]
//
// The rows lie in scratch, with their padding filled in, so every window has all its taps. The
// block's source is the start of the first window. At stride 2, a pixel has one element.
#pragma once

#include "kernels/pool/pool.hpp"

namespace respool::pool {

struct Horizontal : Pooling {
  const Windows* windows = nullptr;
  std::int64_t pixel = 1;  // Elements in a column.
  // For a mean whose divisor varies: a factor for each element of a whole output row.
  const float* scales = nullptr;

  // The source has the type of the lanes. Only a mean of floats is stored in another. Every target
  // has this kernel, since a lone row has no neighbours that a transposition could put in lanes.
  static constexpr bool takes(const Vectors& vectors, DataType src, DataType dst, Combine combine) {
    if (is_left_to_avx2(vectors, src, dst, combine)) return false;
    if (src == DataType::float32) {
      return combine == Combine::sum ? is_walked(vectors, dst) : dst == src;
    }
    return dst == src &&
           (combine == Combine::max ? is_narrow_integer(src)
                                    : src == DataType::int16 && combine == Combine::sum);
  }
};

RESPOOL_VECTOR_KERNELS(Horizontal)

}  // namespace respool::pool
