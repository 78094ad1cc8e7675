// Short filters over planes or narrow pixels, for outputs that lie far apart:
//
//   out[y][x] = sum over u of w[x][u] * (sum over t of w[y][t] * in[source[y][t]][source[x][u]])
//
// The rows are folded first, two vectors of columns at a time, and each tap within the row is then
// one permute of that pair. A pass may also fold the columns alone.
#pragma once

#include "kernels/common/bands.hpp"
#include "kernels/common/walk.hpp"
#include "kernels/finders.hpp"

namespace respool::filter {

struct PlanesRows : Conversion {
  BandedFold fold{};

  static constexpr bool takes(const Vectors& vectors, DataType src, DataType dst) {
    if (!vectors.specialised) return false;
    if (is_16_bit_sample(src)) return dst == src || dst == DataType::float32;
    if (is_16_bit_sample(dst)) return src == DataType::float32;
    return is_walked(vectors, src) && is_walked(vectors, dst) &&
           converts_one_side_or_none(src, dst);
  }
};

// The same for float32 and two taps on both axes, where rows are wide. It takes this many output
// rows from end to end together. No source row is shorter than a window.
inline constexpr int kLinearRows = 4;

struct PlanesRowsLinear : PlanesRows {
  static constexpr bool takes(const Vectors& vectors, DataType src, DataType dst) {
    return vectors.specialised && src == DataType::float32 && dst == src;
  }
};

RESPOOL_VECTOR_KERNELS(PlanesRows)
RESPOOL_VECTOR_KERNELS(PlanesRowsLinear)

}  // namespace respool::filter
