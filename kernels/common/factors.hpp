// The constants of fused preprocessing: out = clamp(x) * scales[channel] + biases[channel].
#pragma once

#include <cstdint>

namespace respool {

// A scale and a bias for each channel, continued cyclically for a vector's length.
struct ChannelFactors {
  std::int64_t channels = 1;
  const float* scales = nullptr;
  const float* biases = nullptr;
  // Whether x is first clamped to the range of the input's type, as integer inputs are.
  bool clamp = false;
  double lowest = 0;
  double highest = 0;
};

}  // namespace respool
