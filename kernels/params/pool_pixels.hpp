// Pooling on two axes or more with channels in lanes: a walk along each output row. The columns
// are the channels, the rows are the walked axis, and the planes are folded first, once for each
// outer tap. No window is empty.
#pragma once

#include "kernels/params/pooling.hpp"
#include "kernels/params/walk.hpp"

namespace respool {

struct PoolPixels : Pooling {
  const Windows* first = nullptr;
  const Windows* walked = nullptr;  // Regular and not dilated.
  std::int64_t channels = 1;
  bool streams_dst = false;
};

}  // namespace respool
