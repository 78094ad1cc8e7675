// Small overlapping windows on two axes or more of a channels-last tensor, in one loop:
//
//   column[y][x][c] = fold over each outer tap o, then each tap t of window y, of in[o][t][x][c]
//   out[y][j][c]    = fold over the taps x of column window j of column[y][x][c]
//
// Neighbouring outputs share their columns, which never leave the registers. The block's columns
// are the channels, its rows are the axis x and its planes the axis y. No window is empty.
#pragma once

#include "kernels/pool/pool.hpp"

namespace respool::pool {

struct Pixels : Pooling {
  const Windows* first = nullptr;   // Of the axis y.
  const Windows* walked = nullptr;  // Of the axis x. They satisfy can_walk().
  bool streams_dst = false;         // Whether the destination is worth prefetching.

  static constexpr auto takes = pools_two_axes;
};

inline constexpr std::array kTapsInOrder{3, 5};
inline constexpr std::int64_t kChannelsInOrder = 16;

// The same for wide pixels, each read whole. The window is square, has one of kTapsInOrder, and
// satisfies can_walk() on both axes. There are no outer taps, and the channels are a multiple of
// kChannelsInOrder.
struct PixelsInOrder : Pixels {
  // Narrower vectors are bound by their count of instructions, to which this kernel only adds.
  static constexpr bool takes(const Vectors& vectors, DataType src, DataType dst, Combine combine) {
    return vectors.bytes > 16 && src == DataType::float32 &&
           pools_two_axes(vectors, src, dst, combine);
  }
};

RESPOOL_VECTOR_KERNELS(Pixels)
RESPOOL_VECTOR_KERNELS(PixelsInOrder)

}  // namespace respool::pool
