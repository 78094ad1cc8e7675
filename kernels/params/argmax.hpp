// Maxima across rows that carry their positions. A position is as wide as its value, and
// negative for a window with no element.
#pragma once

#include "kernels/kernel.hpp"

namespace respool {

struct Argmax : Conversion {
  const Windows* windows = nullptr;
  // From a value to its position, in bytes. Zero if the source has none yet.
  std::ptrdiff_t src_positions = 0;
  std::ptrdiff_t dst_positions = 0;
};

}  // namespace respool
