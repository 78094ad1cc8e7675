// Overlapping sums of integers across rows. Each is the last one, less the rows that leave the
// window and plus those that enter. float32 holds them exactly, so nothing builds up.
#pragma once

#include "kernels/kernel.hpp"

namespace respool {

// The destination is float32.
struct Running : Conversion {
  const Windows* windows = nullptr;  // Regular, with no dilation.
};

}  // namespace respool
