// Interpolation on two axes with channels in lanes: a walk along each output row. The columns are
// the channels, the rows are the walked axis, and the planes are the axis that is folded first.
#pragma once

#include "kernels/params/walk.hpp"

namespace respool {

struct WeighPixels : Conversion {
  const Filter* first = nullptr;  // Uniform.
  WalkedFilter walked{};
  std::int64_t channels = 1;
  // For float32 with two taps on each axis: whether to make each pixel whole, with nothing held.
  // Pixels are then a multiple of 1024 bytes.
  bool in_order = false;
  bool streams_dst = false;
};

}  // namespace respool
