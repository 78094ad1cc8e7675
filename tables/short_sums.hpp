// A resize to 16-bit integers may be 0.1 of a level from its real value before it is rounded, which
// is only some fifty of float32's last digits. This decides whether float32 can keep that promise.
#pragma once

#include <span>

#include "tables/problem.hpp"

namespace respool {

// With more taps than this in all, short sums are never accurate enough, so they are not tried.
inline constexpr int kMostTapsInShortSums = 256;

// Gives the long filters of these axes short sums, and then sets `accurate` if no rounding, in any
// order of the folds, can move a result of this type by 0.1.
Status shorten_sums(std::span<AxisTable> axes, DataType type, Arena& arena, bool& accurate);

}  // namespace respool
