// The second half of a GridSample: each output is a weighted sum of a point's taps. The columns
// are points, and the planes are channels. A tap of weight zero never reaches the sum.
#pragma once

#include "kernels/params/neighbours.hpp"

namespace respool {

struct Blend {
  // What a vector holds. That axis is contiguous in the destination, and channels in the source
  // too. `pairs` is points whose taps lie two by two.
  enum class Lanes { points, pairs, channels };

  DataType type = DataType::float32;
  Lanes lanes = Lanes::points;
  std::span<const std::int64_t> taps{};  // From the first, in bytes.
  PointTable table{};
};

}  // namespace respool
