// Long contiguous windows, such as those of global pooling over planes or narrow pixels:
//
//   out[y][x][c] = fold over the taps t of window x of in[y][t][c]
//
// The lanes of a vector hold neighbouring taps of one window, and meet only at its end. The block's
// columns are outputs, and need not be contiguous.
//
// A sum must have the same bits for any width of vector, so its order is fixed. It runs in
// kSumLanes lanes, each of which adds the sum of two terms at a time. The taps that are left over
// take the last lanes, or the first if the window is shorter than that. Then lane i is added to
// lane i + 8, and so on by halves. A longer window than kLaneSumBlock is summed in blocks.
#pragma once

#include "kernels/pool/pool.hpp"

namespace respool::pool {

inline constexpr std::int64_t kSumLanes = 16;
inline constexpr std::int64_t kLaneSumBlock = 2 * kSumLanes * kSumBlock;

// A pixel with more channels than this fills several vectors, and is better pooled across rows.
inline constexpr std::int64_t kWidestPixelInLanes = 48;

struct LongWindow : Pooling {
  const Windows* windows = nullptr;
  // For a vector kernel: the channels in a column. If there are several, there is one window, and
  // the source is one that float32 lanes can load.
  std::int64_t pixel = 1;

  static constexpr bool takes(const Vectors& vectors, DataType src, DataType dst, Combine combine) {
    if (is_left_to_avx2(vectors, src, dst, combine)) return false;
    if (is_wide(dst)) return folds_in_wide_lanes(src, dst, combine);
    return dst == DataType::float32 && fits_float32(src) &&
           (is_float(src) || combine != Combine::power_sum);
  }
};

// The same for a maximum with its position. The source has no positions yet, and the destination
// has the type of the lanes.
struct LongWindowIndices : Conversion {
  const Windows* windows = nullptr;  // Not dilated.
  std::int64_t pixel = 1;            // Elements in a column.
  Positions positions{};

  static constexpr bool takes(const Vectors& vectors, DataType src, DataType dst) {
    return widens_to(src, dst) && !is_left_to_avx2(vectors, src, dst, Combine::max);
  }
};

RESPOOL_VECTOR_KERNELS(LongWindow)
RESPOOL_SCALAR_KERNELS(LongWindow)
RESPOOL_VECTOR_KERNELS(LongWindowIndices)

}  // namespace respool::pool
