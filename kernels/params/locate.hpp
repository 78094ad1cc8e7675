// The maximum and its position in long windows over dense, narrow pixels. The columns are outputs,
// and the source has no positions yet.
#pragma once

#include "kernels/params/positions.hpp"

namespace respool {

inline constexpr std::int64_t kWidestLocatedPixel = 48;

struct Locate : Conversion {
  const Windows* windows = nullptr;  // Not dilated.
  std::int64_t pixel = 1;            // Elements in a column.
  Positions positions{};
};

}  // namespace respool
