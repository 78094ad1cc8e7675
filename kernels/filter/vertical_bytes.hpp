// Any filter in fixed point across rows. It is `vertical` for a resize from 8 bits to 8 bits:
//
//   out[y][x] = sum over t of w[y][t] * in[source[y][t]][x]
//
// Each side has 8-bit samples, or the int16 values between folds that tables/fixed_point.hpp
// describes. The filter says whether each product is rounded to 16 bits, or all are added exactly
// in 32. Those give different bits, and each has its own loop.
#pragma once

#include "kernels/finders.hpp"
#include "tables/fixed_point.hpp"
#include "tables/types.hpp"

namespace respool::filter {

struct VerticalBytes : Conversion {
  const Filter* filter = nullptr;
  // Whether a side is worth prefetching.
  bool streams_src = false;
  bool streams_dst = false;

  static constexpr bool takes(const Vectors& /*vectors*/, DataType src, DataType dst) {
    if (src == DataType::int16) return dst == src || is_8_bit_integer(dst);
    return is_8_bit_integer(src) && (dst == src || dst == DataType::int16);
  }
};

// How far an exact sum is shifted down to the value between folds.
constexpr int sum_shift(const FixedPoint& fixed, DataType src_type) {
  return fixed.bits - (src_type != DataType::int16 ? kFractionBits : 0);
}

// What an exact sum starts from. It takes away mid-range, and adds the half that makes the shift
// round. A sum that becomes a whole sample gets no half here, since rounding twice would move some
// ties. OpenCV's truncated sums get neither.
constexpr std::int32_t sum_start(const FixedPoint& fixed, DataType src_type) {
  if (fixed.rounding == Rounding::truncated) return 0;
  const int half = fixed.rounding == Rounding::whole ? 0 : 1 << (sum_shift(fixed, src_type) - 1);
  return half - (middle_of(src_type) << fixed.bits);
}

// Truncated products keep their high 16 bits, which leaves them this many bits of fraction.
inline constexpr int kTruncatedFractionBits = 2;

RESPOOL_VECTOR_KERNELS(VerticalBytes)
RESPOOL_VBMI_KERNELS(VerticalBytes)
RESPOOL_SCALAR_KERNELS(VerticalBytes)

}  // namespace respool::filter
