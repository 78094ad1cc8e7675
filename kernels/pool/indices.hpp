// The last step of a maximum with indices. A position counts only along the pooled axes, so this
// adds the index of the plane that it lies in:
//
//   index[y][x] = position[y][x] + first_index + y * rows.index_step + x * columns.index_step
//
// A negative position, which an empty window has, gives the index -1.
#pragma once

#include "kernels/finders.hpp"

namespace respool::pool {

// Positions may count in row-major order while indices do not. A position is then taken apart into
// a digit for each pooled axis, and each digit is multiplied by the step of its index.
struct Digit {
  std::int64_t length = 1;
  std::int64_t index_step = 0;
};

struct Indices {
  bool wide = false;  // Whether positions have 64 bits rather than 32.
  // Lowest first. Only the scalar kernel takes any.
  std::span<const Digit> digits{};
};

RESPOOL_VECTOR_KERNELS(Indices)
RESPOOL_SCALAR_KERNELS(Indices)

}  // namespace respool::pool
