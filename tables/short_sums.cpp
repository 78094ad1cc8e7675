#include "tables/short_sums.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "tables/errors.hpp"
#include "tables/portable.hpp"
#include "tables/types.hpp"

namespace respool {
namespace {

// What is known of the values between folds. The real ones lie within `radius` of `middle`, which
// is not negative, and the computed ones within `error` of the real ones.
struct Bounds {
  double middle = 0;
  double radius = 0;
  double error = 0;
};

// Some weights: their sum, and the sum of their magnitudes.
struct Weights {
  double sum = 0;
  double mass = 0;
};

// The most that float32 moves a sum of values with these weights, which is half of its last digit.
RESPOOL_ALWAYS_INLINE inline double rounding_of(const Weights& weights, const Bounds& values) {
  // A computed sum can exceed the real one by its error so far, which is less than this allows.
  constexpr double kMargin = 1 + 0x1p-12;
  constexpr std::uint64_t kExponent = std::uint64_t{0x7FF} << 52;
  const double most = values.middle * std::fabs(weights.sum) + values.radius * weights.mass;
  return 0x1p-24 * std::bit_cast<double>(std::bit_cast<std::uint64_t>(most * kMargin) & kExponent);
}

Bounds after_fold(const AxisTable& axis, const Bounds& in) {
  const Filter& filter = *axis.filter;
  double worst = 0;
  for (std::int64_t j = 0; j < axis.out_length; ++j) {
    Weights total;
    Weights part;
    double error = 0;
    for (std::int32_t t = 0; t < filter.counts[j]; ++t) {
      const double weight = filter.weights[j * filter.pitch + t];
      part = {part.sum + weight, part.mass + std::fabs(weight)};
      error += rounding_of(part, in);
      if (!filter.short_sums || !filter.ends_short_sum(j, t)) continue;
      const bool is_first = total.mass == 0;
      total = {total.sum + part.sum, total.mass + part.mass};
      if (!is_first) error += rounding_of(total, in);
      part = {};
    }
    worst = std::max(worst, error);
  }
  // The weights were themselves rounded to float32.
  const double inherited = in.error + 0x1p-24 * (in.middle + in.radius);
  return {in.middle, in.radius * filter.gain, worst + inherited * filter.gain};
}

// The greatest error over every order of the folds that are not `done`.
double worst_error(std::span<const AxisTable> axes, unsigned done, const Bounds& in) {
  double worst = in.error;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    if (axes[i].filter == nullptr || (done >> i & 1) != 0) continue;
    worst = std::max(worst, worst_error(axes, done | 1U << i, after_fold(axes[i], in)));
  }
  return worst;
}

// Gives the sources that an output skips a weight of zero, which is harmless with integer samples.
bool close_gaps(std::int64_t outputs, Arena& arena, Filter& filter) {
  auto* counts = arena.allocate<std::int32_t>(outputs);
  auto* sources = arena.allocate<std::int32_t>(outputs * filter.pitch);
  auto* weights = arena.allocate<float>(outputs * filter.pitch);
  if (!counts || !sources || !weights) return false;
  std::fill_n(weights, outputs * filter.pitch, 0.0F);
  for (std::int64_t j = 0, at = 0; j < outputs; ++j, at += filter.pitch) {
    const std::int32_t* own = filter.sources + at;
    counts[j] = own[filter.counts[j] - 1] - own[0] + 1;
    std::iota(sources + at, sources + at + counts[j], own[0]);
    for (std::int32_t t = 0; t < filter.counts[j]; ++t)
      weights[at + own[t] - own[0]] = filter.weights[at + t];
    filter.most_taps = std::max(filter.most_taps, counts[j]);
  }
  filter.counts = counts;
  filter.sources = sources;
  filter.weights = weights;
  return true;
}

}  // namespace

Status shorten_sums(std::span<AxisTable> axes, DataType type, Arena& arena, bool& accurate) {
  constexpr int kMostFolds = 3;
  accurate = false;
  int folds = 0;
  for (AxisTable& axis : axes) {
    if (axis.filter == nullptr) continue;
    if (++folds > kMostFolds) return {};
    if (axis.filter->uniform()) continue;
    Filter* own = arena.copy(*axis.filter);
    if (own == nullptr || !close_gaps(axis.out_length, arena, *own))
      return out_of_memory("a plan's tables");
    own->short_sums = true;
    axis.filter = own;
  }
  const ValueRange range = range_of(type);
  const double radius = (range.highest - range.lowest) / 2;
  accurate = worst_error(axes, 0, {std::fabs(range.lowest + radius), radius}) < 0.1;
  return {};
}

}  // namespace respool
