// Interpolation across rows: the rows are outputs, and each weighs whole source rows.
#pragma once

#include "kernels/kernel.hpp"

namespace respool {

struct Weigh : Conversion {
  const Filter* filter = nullptr;
  // Whether a side is worth prefetching.
  bool streams_src = false;
  bool streams_dst = false;
};

}  // namespace respool
