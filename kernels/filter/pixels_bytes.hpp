// A linear filter in fixed point on two axes of 8-bit pixels that have many channels:
//
//   between[y][x][c] = w[y][0] * in[row[y][0]][x][c] + w[y][1] * in[row[y][1]][x][c]
//   out[y][x][c] = left + w[x][1] * (right - left), for `between` at columns column[x][0] and [1]
//
// Each product is rounded to 16 bits. The channels fill the lanes, and the kernel walks along each
// output row. In its Block, the columns are the channels, the rows are x, and the planes are y.
#pragma once

#include "kernels/common/walk.hpp"
#include "kernels/finders.hpp"

namespace respool::filter {

struct PixelsBytes : Conversion {
  const Filter* first = nullptr;  // Of y.
  WalkedFilter walked{};          // Of x.

  static constexpr bool takes(const Vectors& vectors, DataType src, DataType dst) {
    return vectors.specialised && is_8_bit_integer(src) && dst == src;
  }
};

RESPOOL_VECTOR_KERNELS(PixelsBytes)

}  // namespace respool::filter
