// Sums of integers within rows at stride 1. From one output to the next, a sample enters the window
// and one leaves, so the sums are a scan of those differences. float32 holds them all exactly. The
// columns are outputs.
#pragma once

#include "kernels/kernel.hpp"

namespace respool {

// The destination is float32.
struct Scan : Conversion {
  const Windows* windows = nullptr;  // Regular, with no dilation.
  std::int64_t pixel = 1;            // Elements in a column. They fit a vector.
};

}  // namespace respool
