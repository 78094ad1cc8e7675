// Interpolation within rows of float32 or float64: one load and one permute for each tap.
#pragma once

#include "kernels/params/steps.hpp"
#include "tables/table.hpp"

namespace respool {

inline constexpr std::int64_t kMostDirectTaps = 4;

struct Along : Permutation {
  bool precise = false;
  // If set, there are no Steps, and the kernel reads this float32 filter. Its pitch is its number
  // of taps, and its pixels are single elements.
  const Filter* direct = nullptr;
};

}  // namespace respool
