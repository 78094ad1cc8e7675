// MaxUnpool for any windows and any indices, one element at a time:
//
//   out[indices[i]] = in[i], in row-major order, so that the last of two equal indices wins
//
// The input is not empty.
#pragma once

#include <cstdint>

#include "respool/plan.hpp"

namespace respool::unpool::scalar {

struct Unpool {
  Layouts layouts{};
  // The size of an output without gaps that scatter() is to zero as it goes, else zero.
  std::int64_t unzeroed_bytes = 0;
  Dims indexed_shape{};
};

// A negative index counts as larger than any other.
std::uint64_t largest_index(const Unpool& unpool, const Buffers& buffers);

// Whether the channels lie innermost, and every index names an element of its own channel's plane,
// as a max pool's do. Then no two channels meet, and they can be taken in memory order.
bool goes_by_pixel(const Unpool& unpool, const Buffers& buffers);

// Every index is in range.
void scatter(const Unpool& unpool, const Buffers& buffers, bool by_pixel);

}  // namespace respool::unpool::scalar
