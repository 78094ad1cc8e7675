// Positions within a plane to int64 indices.
#pragma once

#include "kernels/kernel.hpp"

namespace respool {

// One axis of a position that counts in another order than the indices do.
struct Digit {
  std::int64_t length = 1;
  std::int64_t index_step = 0;
};

struct Indices {
  bool wide = false;         // Whether positions have 64 bits rather than 32.
  bool may_be_empty = true;  // Whether a window may have no element, and so a negative position.
  // Lowest first. Only the scalar kernel takes any.
  std::span<const Digit> digits{};
};

}  // namespace respool
