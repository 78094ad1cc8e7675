// Interpolation on two axes with channels in lanes: a walk along each output row. The columns are
// the channels, the rows are the walked axis, and the planes are the axis that is folded first.
#pragma once

#include "kernels/params/walk.hpp"

namespace respool {

// With WeighPixels::in_order, the channels are a multiple of this many vectors.
inline constexpr int kVectorsInOrder = 4;

struct WeighPixels : Conversion {
  const Filter* first = nullptr;  // Uniform.
  WalkedFilter walked{};
  std::int64_t channels = 1;
  // For float32 with two taps on each axis: whether to make whole pixels in turn, and share
  // only among those that have the very same sources.
  bool in_order = false;
  bool streams_dst = false;
  bool overflows_caches = false;
};

}  // namespace respool
