// One axis of a RoiAlign. Each row of the output is a Bin, which folds whole rows of the source:
//
//   out[y][x] = sum or maximum over the taps t of bins[y] of t.weight * in[t.position][x]
//
// The columns are contiguous, and the planes repeat the same bins. A sum of more than kSumBlock
// taps is the sum of its two halves, which keeps its rounding error small.
#pragma once

#include "kernels/finders.hpp"
#include "tables/bins.hpp"
#include "tables/types.hpp"

namespace respool::sample {

struct FoldBins : Conversion {
  bool takes_max = false;
  const Bin* bins = nullptr;

  static constexpr bool takes(const Vectors& /*vectors*/, DataType src, DataType dst) {
    if (src == DataType::float64) return dst == src;
    return is_float(src) && is_float(dst) && converts_one_side(src, dst);
  }
};

RESPOOL_VECTOR_KERNELS(FoldBins)
RESPOOL_SCALAR_KERNELS(FoldBins)

}  // namespace respool::sample
