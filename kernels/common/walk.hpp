// What the parameters of the walks share. A walk steps along one folded axis, and holds the last
// few results of the other in registers.
#pragma once

#include <algorithm>
#include <array>

#include "kernels/kernel.hpp"
#include "kernels/vectors.hpp"
#include "tables/types.hpp"

namespace respool {

// A short filter as a walk follows it.
struct WalkedFilter {
  const Filter* filter = nullptr;
  // The sources in the order in which a walk takes them up. Output j weighs the last few of the
  // first `ends[j]`, so neighbours share the sources that they have in common.
  const std::int32_t* sources = nullptr;
  const std::int32_t* ends = nullptr;
};

// Whether the kernels that fold two axes at once take this float type.
constexpr bool is_walked(const Vectors& vectors, DataType type) {
  return vectors.narrow_floats ? is_float(type) && fits_float32(type) : type == DataType::float32;
}

// The numbers of taps that walks are compiled for.
inline constexpr std::array kWalkedFilterTaps{2, 4};
inline constexpr std::array kWalkedWindowTaps{3, 5, 7};

template <std::size_t kCount>
bool is_among(const std::array<int, kCount>& list, std::int64_t taps) {
  return std::find(list.begin(), list.end(), taps) != list.end();
}

// Whether a walk can step along these windows. The order of a pool's folds depends on this, so it
// must not depend on the target.
inline bool can_walk(const Windows& windows) {
  return !windows.adaptive && windows.dilation == 1 &&
         is_among(kWalkedWindowTaps, windows.kernel) && windows.none_empty();
}

// Over planes, a walk goes down a strip of a few vectors of columns. It moves on to the next strip
// after about this many rows, while the cache lines that the two share are still at hand.
inline constexpr std::int64_t kBandRows = 24;

}  // namespace respool
