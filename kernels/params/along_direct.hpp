// Interpolation within rows of single float32 elements, straight from their Filter. The columns are
// outputs.
#pragma once

#include "kernels/kernel.hpp"

namespace respool {

inline constexpr std::int64_t kMostDirectTaps = 4;

struct AlongDirect {
  const Filter* filter = nullptr;  // Its pitch is its number of taps.
};

}  // namespace respool
