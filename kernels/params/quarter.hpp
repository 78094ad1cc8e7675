// An 8-bit picture at half its height and half its width: each output is the mean of four samples,
// rounded half up. The columns are output pixels, and a row of them fills at least 16 bytes.
#pragma once

#include "kernels/kernel.hpp"

namespace respool {

inline constexpr std::int64_t kWidestQuarteredPixel = 4;
inline constexpr std::int64_t kShortestQuarteredRow = 16;

struct Quarter {
  DataType type = DataType::uint8;
  std::int64_t pixel = 1;  // Elements in a column.
};

}  // namespace respool
