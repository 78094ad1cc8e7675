// Long sums of integers within rows at stride 1, such as a box blur of a picture. From one output
// to the next, one sample enters the window and one leaves it:
//
//   out[y][x][c] = out[y][x - 1][c] + in[y][start(x) + kernel - 1][c] - in[y][start(x) - 1][c]
//
// So the cost does not grow with the window. The destination's type holds each sum exactly, so no
// error builds up.
#pragma once

#include "kernels/pool/pool.hpp"

namespace respool::pool {

struct HorizontalIntegerSum : Conversion {
  const Windows* windows = nullptr;  // Regular, with no dilation.
  std::int64_t pixel = 1;            // Elements in a column. They fit a vector.

  // The source has samples, or whole numbers in float32.
  static constexpr bool takes(const Vectors& vectors, DataType src, DataType dst) {
    const DataType sums = is_8_bit_integer(src) ? DataType::float32 : DataType::int32;
    return vectors.specialised &&
           (src == DataType::float32 ? dst == src || dst == sums
                                     : is_narrow_integer(src) && dst == sums);
  }
};

RESPOOL_VECTOR_KERNELS(HorizontalIntegerSum)

}  // namespace respool::pool
