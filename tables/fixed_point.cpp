#include "tables/fixed_point.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace respool {
namespace {

// Rounding the result adds 0.5, and the promise is 0.6.
constexpr double kMostError = 0.09;
// The weights' errors cancel over a constant, so they act on the distance from mid-range.
constexpr double kHalfRange = 127.5;
// Below this gain, a sum of 8-bit samples times 15-bit fractions is exact in float32.
constexpr double kMostGain = 1.9;

// Rounds the running sums rather than the weights, which makes them total exactly `one`. Returns
// the summed error in units of one, or infinity if a weight does not fit.
double round_weights(const float* weights, std::int32_t count, double one, std::int16_t* fixed) {
  double sum = 0;
  double error = 0;
  std::int32_t given = 0;
  for (std::int32_t t = 0; t < count; ++t) {
    sum += weights[t];
    const auto due = static_cast<std::int32_t>(std::lrint((t + 1 == count ? 1 : sum) * one));
    fixed[t] = static_cast<std::int16_t>(due - given);
    if (fixed[t] != due - given) return std::numeric_limits<double>::infinity();
    error += std::fabs(fixed[t] - weights[t] * one);
    given = due;
  }
  return error / one;
}

}  // namespace

const Filter* to_fixed_point(const Filter& filter, std::int64_t outputs, double later_gain,
                             Arena& arena) {
  if (filter.gain > kMostGain) return &filter;
  auto* fixed = arena.allocate<std::int16_t>(outputs * filter.pitch);
  auto* rounded = arena.allocate<float>(outputs * filter.pitch);
  if (fixed == nullptr || rounded == nullptr) return nullptr;
  const auto succeeds = [&](float unit) {
    for (std::int64_t j = 0; j < outputs; ++j) {
      const std::int64_t at = j * filter.pitch;
      const double error =
          round_weights(filter.weights + at, filter.counts[j], 1 / unit, fixed + at);
      if (error * kHalfRange * later_gain > kMostError) return false;
      std::transform(fixed + at, fixed + at + filter.counts[j], rounded + at,
                     [&](std::int16_t weight) { return static_cast<float>(weight) * unit; });
    }
    return true;
  };
  for (const float unit : {0x1p-15F, 0x1p-14F}) {
    if (!succeeds(unit)) continue;
    Filter result = filter;
    result.weights = rounded;
    result.fixed_weights = fixed;
    result.fixed_unit = unit;
    return arena.copy(result);
  }
  return &filter;
}

}  // namespace respool
