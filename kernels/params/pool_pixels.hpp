// Pooling on two axes or more with channels in lanes: a walk along each output row. The columns
// are the channels, the rows are the walked axis, and the planes are folded first, once for each
// outer tap. No window is empty.
#pragma once

#include "kernels/kinds.hpp"
#include "kernels/params/pooling.hpp"
#include "kernels/params/walk.hpp"

namespace respool {

// Narrower vectors are bound by their count of instructions, to which a ring only adds.
constexpr bool has_ring(const Vectors& vectors) { return vectors.bytes > 16; }

inline constexpr std::array kRingTaps{3, 5};
inline constexpr std::int64_t kRingStep = 16;

struct PoolPixels : Pooling {
  const Windows* first = nullptr;
  const Windows* walked = nullptr;  // Regular and not dilated.
  std::int64_t channels = 1;
  bool streams_dst = false;
  // Whether to take each pixel whole, through a ring. The channels are then a multiple of
  // kRingStep, there are no outer taps, and `first` is regular too, with the same kernel from
  // kRingTaps.
  bool in_order = false;
};

}  // namespace respool
