// out[y][x] = 1 if in[y][x] > threshold, and otherwise 0. A NaN gives 0. The destination has bytes.
#pragma once

#include "kernels/finders.hpp"

namespace respool::labels {

struct Threshold : Conversion {
  // Unless it is `precise`, this is a float32.
  double threshold = 0;

  static constexpr bool takes(const Vectors& /*vectors*/, DataType src) {
    return src == DataType::float32;
  }
};

RESPOOL_VECTOR_KERNELS(Threshold)
RESPOOL_SCALAR_KERNELS(Threshold)

}  // namespace respool::labels
