// Pooling of planes by three columns at stride 2. The rows are folded first, by windows of up to
// three taps, of which none is empty. A tile has whole rows.
#pragma once

#include "kernels/params/pooling.hpp"

namespace respool {

inline constexpr std::int64_t kHalvedTaps = 3;

struct Halve : Pooling {
  const Windows* rows = nullptr;
  const Windows* columns = nullptr;  // With at most one element of padding before them.
  // For a mean: a factor for each element of an output row.
  const float* scales = nullptr;
};

}  // namespace respool
