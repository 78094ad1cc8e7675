// A change of memory order: the source's columns and the destination's rows are contiguous.
#pragma once

#include <cstdint>

namespace respool {

struct Transpose {
  std::int64_t element_bytes = 0;  // 1, 2, 4 or 8.
};

}  // namespace respool
