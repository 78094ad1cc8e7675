// Linear and cubic filters on two axes of float32 pixels that have many channels:
//
//   out[y][x][c] = sum over u of w[x][u] * (sum over t of w[y][t] * in[row[y][t]][column[x][u]][c])
//
// The channels fill the lanes, and the kernel walks along each output row (see simd/walk.hpp). In
// its Block, the columns are the channels, the rows are x, and the planes are y.
#pragma once

#include "kernels/common/walk.hpp"
#include "kernels/finders.hpp"

namespace respool::filter {

// With Pixels::in_order, the channels are a multiple of this many vectors.
inline constexpr int kVectorsInOrder = 4;

struct Pixels : Conversion {
  const Filter* first = nullptr;  // Of y. All its outputs have the same number of taps.
  WalkedFilter walked{};          // Of x. It has 2 or 4 taps, and each count has its own loop.
  // For float32 outputs and two taps on each axis: whether to finish a few whole pixels before the
  // next, rather than walk a few channels along the whole row.
  bool in_order = false;
  bool streams_dst = false;       // Whether the destination is worth prefetching.
  bool overflows_caches = false;  // Whether whole lines of it are better stored past the caches.

  static constexpr bool takes(const Vectors& vectors, DataType src, DataType dst) {
    return vectors.specialised && src == DataType::float32 && is_walked(vectors, dst);
  }
};

RESPOOL_VECTOR_KERNELS(Pixels)

}  // namespace respool::filter
