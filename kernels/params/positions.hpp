// The positions that travel with maxima. Each is as wide as its value in scratch, and negative for
// a window with no element.
#pragma once

#include "kernels/kernel.hpp"

namespace respool {

struct Positions {
  // From a value to its position, in bytes. Zero on a side that has none.
  std::int64_t src = 0;
  std::int64_t dst = 0;
  // Whether a tie goes to the lower position, rather than to the earlier tap.
  bool break_ties = false;
};

}  // namespace respool
