// What an operator does to each element after its last fold.
#pragma once

#include <algorithm>
#include <limits>

#include "kernels/kernel.hpp"
#include "tables/problem.hpp"

namespace respool {

// A scale and a bias for each channel, continued cyclically for a vector's length.
struct ChannelFactors {
  std::int64_t channels = 1;
  const float* scales = nullptr;
  const float* biases = nullptr;
  bool clamp = false;
  double lowest = 0;
  double highest = 0;
};

struct Finishing : Conversion {
  Finish finish = Finish::affine;

  // Finish::affine. If interleaved, neighbouring columns are neighbouring channels; else a block
  // has a single channel.
  ChannelFactors factors{};
  bool interleaved = false;
  std::int64_t first_channel = 0;

  // Finish::root.
  double power = 1;

  // Finish::divide and Finish::requantize. `offset` is what the input's zero point has added to a
  // sum. If the tables are set, they have a factor of `offset` and `divisor` for each column.
  Quantization quantization{};
  double offset = 0;
  double divisor = 1;
  const float* counts = nullptr;
  const float* divisors = nullptr;
};

// What Finish::requantize multiplies a sum by.
inline float multiplier(const Quantization& q, double divisor) {
  return static_cast<float>(
      std::min<double>(q.x_scale / (q.y_scale * divisor), std::numeric_limits<float>::max()));
}

}  // namespace respool
