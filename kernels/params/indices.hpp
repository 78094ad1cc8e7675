// Positions within a plane to int64 indices.
#pragma once

#include "kernels/kernel.hpp"

namespace respool {

struct Indices {
  bool wide = false;  // Whether positions have 64 bits rather than 32.
};

}  // namespace respool
