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
  const bool gains_fraction = src_type != DataType::int16 && fixed.rounding != Rounding::whole;
  return fixed.bits - (gains_fraction ? kFractionBits : 0);
}

// What an exact sum starts from, so that the shift rounds it and it counts from mid-range. A
// truncated one does neither.
constexpr std::int32_t sum_start(const FixedPoint& fixed, DataType src_type) {
  if (fixed.rounding == Rounding::truncated) return 0;
  return (1 << (sum_shift(fixed, src_type) - 1)) - (middle_of(src_type) << fixed.bits);
}

// Truncated products keep their high 16 bits, which leaves them this many bits of fraction.
inline constexpr int kTruncatedFractionBits = 2;

}  // namespace respool
