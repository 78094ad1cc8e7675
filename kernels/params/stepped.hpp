// Pooling within rows, at stride 1 or 2. The rows lie in scratch and hold their padding, and the
// source is the start of the first window.
#pragma once

#include "kernels/params/pooling.hpp"

namespace respool {

struct Stepped : Pooling {
  const Windows* windows = nullptr;
  std::int64_t pixel = 1;  // Elements in a column.
  // For a mean whose divisor varies: a factor for each element of a whole output row.
  const float* scales = nullptr;
};

}  // namespace respool
