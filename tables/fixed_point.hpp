// Rounds a filter's weights to fixed point for 8-bit samples.
#pragma once

#include <cstdint>

#include "tables/arena.hpp"
#include "tables/table.hpp"

namespace respool {

// A filter whose weights are 16-bit fractions that sum to exactly one. It is `filter` itself if
// that would move a result by 0.1 after later passes of `later_gain`; null if memory runs out.
const Filter* to_fixed_point(const Filter& filter, std::int64_t outputs, double later_gain,
                             Arena& arena);

}  // namespace respool
