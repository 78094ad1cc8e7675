// Interpolation across rows by a filter in fixed point. Each side is 8-bit samples, or int16 for
// the values between folds.
#pragma once

#include "kernels/kernel.hpp"
#include "tables/fixed_point.hpp"

namespace respool {

struct WeighBytes : Conversion {
  const Filter* filter = nullptr;
  // Whether a side is worth prefetching.
  bool streams_src = false;
  bool streams_dst = false;
};

// The sample at mid-range.
constexpr int middle_of(DataType type) { return type == DataType::uint8 ? 128 : 0; }

// How far an exact sum is shifted down to the value between folds.
constexpr int sum_shift(const FixedPoint& fixed, DataType src_type) {
  return fixed.bits - (src_type == DataType::int16 ? 0 : kFractionBits);
}

}  // namespace respool
