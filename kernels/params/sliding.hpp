// Maxima across rows whose windows overlap. They are regular and not dilated, and none is empty.
#pragma once

#include "kernels/params/pooling.hpp"

namespace respool {

struct Sliding : Pooling {
  const Windows* windows = nullptr;
};

}  // namespace respool
