// Small windows at any stride, over planes or narrow pixels:
//
//   row[y][x][c] = fold over the taps t of row window y of in[t][x][c]
//   out[y][j][c] = fold over the taps x of column window j of row[y][x][c]
//
// Two vectors of neighbouring columns are folded across their rows. Each tap within the row is then
// one permute of that pair, which a table gives. A pass may also fold the columns alone. No window
// is empty.
#pragma once

#include "kernels/common/bands.hpp"
#include "kernels/pool/pool.hpp"

namespace respool::pool {

struct PlanesAnyStride : Pooling {
  BandedFold fold{};

  static constexpr bool takes(const Vectors& vectors, DataType src, DataType dst, Combine combine) {
    if (!is_float(src)) return pools_two_axes(vectors, src, dst, combine);
    return vectors.specialised && is_walked(vectors, src) && is_walked(vectors, dst) &&
           converts_one_side_or_none(src, dst) &&
           (combine != Combine::power_sum || dst == DataType::float32);
  }
};

RESPOOL_VECTOR_KERNELS(PlanesAnyStride)

}  // namespace respool::pool
