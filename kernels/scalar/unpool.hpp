// MaxUnpool's loops over a non-empty input.
#pragma once

#include <cstdint>

#include "respool/plan.hpp"

namespace respool::scalar {

struct Unpool {
  Layouts layouts{};
  Dims indexed_shape{};
};

// A negative index counts as larger than any other.
std::uint64_t largest_index(const Unpool& unpool, const Buffers& buffers);

// Every index is in range.
void scatter(const Unpool& unpool, const Buffers& buffers);

}  // namespace respool::scalar
