// The pools that halve planes in most networks: two or three neighbouring columns at stride 2.
//
//   row[y][x] = fold over the taps t of row window y of in[t][x]
//   out[y][j] = fold over the columns x of window j of row[y][x]
//
// Two vectors of neighbouring columns are folded across their rows and split into the even and the
// odd columns, which are then whole taps of one vector of outputs.
#pragma once

#include "kernels/pool/pool.hpp"

namespace respool::pool {

// out[y][j] = fold(row[y][2j], row[y][2j + 1]). Every window is full, so the rows have one Run.
// Their windows have two taps, and in float32 a third axis may add two outer taps. A sum of 16-bit
// integers ends as their rounded mean.
struct Stride2TwoTaps : Pooling {
  const Windows* rows = nullptr;
  // If not zero, this is a maximum of float32 on two axes, and each position goes this many bytes
  // after its value.
  std::int64_t dst_positions = 0;
  bool streams_src = false;  // Whether the source is worth prefetching.

  static constexpr bool takes(const Vectors& vectors, DataType src, DataType dst, Combine combine) {
    if (is_float(src)) return pools_two_axes(vectors, src, dst, combine);
    if (!vectors.specialised) return false;
    if (combine == Combine::max) return is_narrow_integer(src) && dst == src;
    if (is_16_bit_integer(src)) return pools_two_axes(vectors, src, dst, combine);
    return combine == Combine::sum && is_8_bit_integer(src) && dst == DataType::int16;
  }
};

// out[y][j] = fold(row[y][2j - pad], row[y][2j - pad + 1], row[y][2j - pad + 2]), where the padding
// before the row is 0 or 1. A row window has one to three taps. A tile has whole rows.
struct Stride2ThreeTaps : Pooling {
  const Windows* rows = nullptr;
  const Windows* columns = nullptr;
  // For a mean: a factor for each element of an output row.
  const float* scales = nullptr;

  static constexpr auto takes = pools_two_axes;
};

RESPOOL_VECTOR_KERNELS(Stride2TwoTaps)
RESPOOL_VECTOR_KERNELS(Stride2ThreeTaps)

}  // namespace respool::pool
