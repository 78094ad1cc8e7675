#include "tables/fixed_point.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "tables/errors.hpp"

namespace respool {
namespace {

// Rounding the result adds 0.5, and the promise is 0.6.
constexpr double kMostError = 0.099;
// What rounding to kFractionBits can add.
constexpr double kHalfUnit = 0.5 / (1 << kFractionBits);
// From mid-range: how far a sample can lie, and how far 16 bits reach, with room for errors.
constexpr double kHalfRange = 128;
constexpr double kFarthest = 255;
constexpr int kLargestWeight = std::numeric_limits<std::int16_t>::max();
constexpr double kNever = std::numeric_limits<double>::infinity();

// What is known of the values before a fold, in levels.
struct Bounds {
  double magnitude = kHalfRange;
  double error = 0;
};

// These keep the sum of the low products of this many taps in 32 bits.
constexpr int kLowBits = 4;
constexpr int kMostSplitTaps = 4096;

// Each is dearer and more accurate than the last.
enum class Effort { products, sums, split_sums };

// Rounds the running sums rather than the weights, which makes them total exactly one. Returns
// the summed error. Without `low`, the weights are not split.
double round_weights(std::span<const double> weights, int bits, std::int16_t* high,
                     std::int16_t* low) {
  const int low_bits = low != nullptr ? kLowBits : 0;
  const std::int32_t one = 1 << (bits + low_bits);
  const std::int32_t largest = kLargestWeight << low_bits;
  double sum = 0;
  double error = 0;
  std::int32_t given = 0;
  for (const double& weight : weights) {
    sum += weight * one;
    // A conversion truncates, so what it rounds is made positive first.
    constexpr std::int32_t kLift = 1 << 28;
    const auto due =
        &weight == &weights.back() ? one : static_cast<std::int32_t>(sum + (kLift + 0.5)) - kLift;
    const std::int32_t fixed = std::clamp(due - given, -largest, largest);
    const SplitWeight split = SplitWeight::of(fixed, low_bits);
    *high++ = static_cast<std::int16_t>(split.high);
    if (low != nullptr) *low++ = static_cast<std::int16_t>(split.low);
    error += std::fabs(fixed - weight * one);
    given += fixed;
  }
  return given == one ? error / one : kNever;
}

// A weight of one or more does not fit 15 bits, so it shares a spare tap's place.
void split_largest(std::span<double> weights, std::int32_t* sources) {
  const auto largest = std::max_element(weights.begin(), weights.end()) - weights.begin();
  if (weights[largest] < 0.9999) return;
  auto spare = std::find(weights.begin(), weights.end(), 0) - weights.begin();
  if (spare == std::ssize(weights)) return;
  weights[largest] /= 2;
  for (const int step = spare < largest ? 1 : -1; spare != largest; spare += step) {
    weights[spare] = weights[spare + step];
    sources[spare] = sources[spare + step];
  }
}

class Rounder {
 public:
  explicit Rounder(const AxisTable& axis) : axis_(axis), real_(*axis.filter) {
    for (std::int64_t j = 0, at = 0; j < axis.out_length; ++j, at += real_.pitch) {
      taps_ = std::max(taps_, real_.sources[at + real_.counts[j] - 1] - real_.sources[at] + 1);
      for (std::int32_t t = 0; t < real_.counts[j]; ++t) {
        largest_ = std::max(largest_, std::fabs(real_.weights[at + t]));
      }
    }
  }

  // A difference of two values must fit 16 bits too.
  [[nodiscard]] bool can_round_products(const Bounds& bounds) const {
    return taps_ <= kMostRoundedProducts && (taps_ > 2 || bounds.magnitude < kHalfRange + 0.3);
  }

  // Null if memory runs out. It moves `bounds` past the fold.
  const Filter* round(bool first, Effort effort, Bounds& bounds, Arena& arena) const {
    const bool sums = effort != Effort::products;
    const bool splits = effort == Effort::split_sums && taps_ <= kMostSplitTaps;
    const std::int64_t pitch = taps_ + 1;
    const std::int64_t entries = axis_.out_length * pitch;
    auto* counts = arena.allocate<std::int32_t>(axis_.out_length);
    auto* sources = arena.allocate<std::int32_t>(entries);
    auto* fixed = allocate_fixed_weights(entries, arena);
    auto* dense = arena.allocate<double>(taps_);
    auto* low = splits ? allocate_fixed_weights(entries, arena) : nullptr;
    if (!counts || !sources || !fixed || !dense || (splits && !low)) return nullptr;
    const int bits = sums ? most_bits(first, bounds) : first ? 14 : 15;
    const bool blends = !sums && !first && taps_ == 2;
    double error = 0;
    for (std::int64_t j = 0; j < axis_.out_length; ++j) {
      const std::span weights = spread(j, !sums, dense, sources + j * pitch);
      if (!sums && !first) split_largest(weights, sources + j * pitch);
      counts[j] = static_cast<std::int32_t>(weights.size());
      error = std::max(error, round_weights(weights, bits, fixed + j * pitch,
                                            splits ? low + j * pitch : nullptr));
    }
    // The weights' errors cancel over a constant, so they act on the distance from mid-range.
    const double gain = real_.gain + error;
    bounds = {bounds.magnitude * gain,
              bounds.error * gain + error * bounds.magnitude + (sums ? 1 : taps_) * kHalfUnit};
    return arena.copy(
        Filter{.pitch = pitch,
               .most_taps = taps_,
               .counts = counts,
               .sources = sources,
               .fixed = {fixed, bits, sums, blends, Rounding::fine, low, splits ? kLowBits : 0},
               .step = real_.step,
               .gain = gain});
  }

 private:
  // As many as leave each weight in 16 bits and each sum in 32.
  [[nodiscard]] int most_bits(bool first, const Bounds& bounds) const {
    // A short filter may have split its largest weight in two.
    const double largest = real_.uniform() ? std::min(2.0 * largest_, real_.gain) : largest_;
    const double sum = (bounds.magnitude + 1) * real_.gain * (first ? 1 : 1 << kFractionBits);
    int bits = 22;
    while (bits > 8 && (largest * (1 << bits) > kLargestWeight || sum * (1 << bits) > 0x1p31))
      --bits;
    return bits;
  }

  // Output j's weights on neighbouring sources: on all `taps_` of them if `uniform`.
  std::span<double> spread(std::int64_t j, bool uniform, double* dense,
                           std::int32_t* sources) const {
    const std::int32_t* own = real_.sources + j * real_.pitch;
    const std::int32_t count = uniform ? taps_ : own[real_.counts[j] - 1] - own[0] + 1;
    const std::int32_t first = std::min(own[0], static_cast<std::int32_t>(axis_.in_length) - count);
    for (std::int32_t t = 0; t < count; ++t) {
      sources[t] = first + t;
      dense[t] = 0;
    }
    for (std::int32_t t = 0; t < real_.counts[j]; ++t) {
      dense[own[t] - first] += real_.weights[j * real_.pitch + t];
    }
    return {dense, static_cast<std::size_t>(count)};
  }

  const AxisTable& axis_;
  const Filter& real_;
  std::int32_t taps_ = 2;
  float largest_ = 0;
};

}  // namespace

Status to_fixed_point(std::span<AxisTable* const> axes, bool first_sums, Arena& arena,
                      bool& replaced) {
  replaced = false;
  bool any_products = true;
  for (const Effort effort : {Effort::products, Effort::sums, Effort::split_sums}) {
    if (effort == Effort::sums && !any_products) continue;
    any_products = false;
    std::array<const Filter*, kMaxRank> rounded{};
    Bounds bounds;
    bool fits = true;
    for (std::size_t i = 0; fits && i < axes.size(); ++i) {
      // Sums saturate, which is harmless only in the last fold.
      const bool overflows = bounds.magnitude * axes[i]->filter->gain > kFarthest;
      if (overflows && i + 1 < axes.size()) return {};
      const Rounder rounder(*axes[i]);
      const bool sums = effort != Effort::products || overflows || (i == 0 && first_sums) ||
                        !rounder.can_round_products(bounds);
      any_products |= !sums;
      // The fraction of a value between folds leaves its weights fewer bits than a sample's have.
      const bool splits = effort == Effort::split_sums && i > 0 && i + 1 == axes.size();
      const Effort own = splits ? effort : sums ? Effort::sums : Effort::products;
      rounded[i] = rounder.round(i == 0, own, bounds, arena);
      if (rounded[i] == nullptr) return out_of_memory("a plan's tables");
      fits = bounds.error <= kMostError;
    }
    if (!fits) continue;
    for (std::size_t i = 0; i < axes.size(); ++i) axes[i]->filter = rounded[i];
    replaced = true;
    break;
  }
  return {};
}

}  // namespace respool
