// Each element to another type.
#pragma once

#include "kernels/kernel.hpp"

namespace respool {

struct Convert : Conversion {
  bool streams_src = false;  // Whether the source is worth prefetching.
};

}  // namespace respool
