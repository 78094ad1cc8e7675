// The filters of a resize from 8 bits to 8 bits, which never leaves integers. Between folds a value
// is its distance from mid-range, unclipped, in 16 bits of which kFractionBits are a fraction.
//
// A fold either rounds each product to those bits, which takes one instruction, or adds the exact
// products in 32 bits and rounds once. For the former, a sample is shifted up by 8 bits.
#pragma once

#include <cstdint>
#include <span>

#include "tables/arena.hpp"
#include "tables/problem.hpp"

namespace respool {

inline constexpr int kFractionBits = 7;

// Only filters this short round each product. All their outputs have the same number of taps.
inline constexpr int kMostRoundedProducts = 4;

// Replaces the filters of `axes`, which are in the order of their folds, and sets `replaced`. It
// leaves them if rounding could move a result by 0.1. If `first_sums`, the first fold adds in 32
// bits.
Status to_fixed_point(std::span<AxisTable* const> axes, bool first_sums, Arena& arena,
                      bool& replaced);

}  // namespace respool
