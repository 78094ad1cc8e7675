// The filters of a resize from 8 bits to 8 bits, which never leaves integers. Between folds a value
// is its distance from mid-range, unclipped, in 16 bits of which kFractionBits are a fraction.
//
// A fold either rounds each product to those bits, which takes one instruction, or adds the exact
// products in 32 bits and rounds once. For the former, a sample is shifted up by 8 bits.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "tables/arena.hpp"
#include "tables/problem.hpp"

namespace respool {

inline constexpr int kFractionBits = 7;

// Only filters this short round each product. All their outputs have the same number of taps.
inline constexpr int kMostRoundedProducts = 4;

// A weight is `high * 2^low_bits + low`. The low part is no larger than the weight, so its sums
// stay as small.
struct SplitWeight {
  std::int32_t high;
  std::int32_t low;

  static constexpr SplitWeight of(std::int32_t weight, int low_bits) {
    const std::int32_t high = (weight + (1 << low_bits) / 2) >> low_bits;
    return {high, weight - high * (1 << low_bits)};
  }
};

// Zeros, with one more before the first. Null if memory runs out.
inline std::int16_t* allocate_fixed_weights(std::int64_t count, Arena& arena) {
  auto* weights = arena.allocate<std::int16_t>(count + 1);
  if (weights == nullptr) return nullptr;
  std::fill_n(weights, count + 1, 0);
  return weights + 1;
}

// Replaces the filters of `axes`, which are in the order of their folds, and sets `replaced`. It
// leaves them if rounding could move a result by 0.1. If `first_sums`, the first fold adds in 32
// bits.
Status to_fixed_point(std::span<AxisTable* const> axes, bool first_sums, Arena& arena,
                      bool& replaced);

}  // namespace respool
