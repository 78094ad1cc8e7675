#include "tables/filters.hpp"

#include <algorithm>
#include <cmath>

namespace respool {
namespace {

// Stands in for a weight that is not zero but rounds to it, so that an infinity stays one.
constexpr double kFaintestWeight = 1e-30;

template <class Integer>
void fill_picks(NearestMode mode, std::int64_t length, const Coordinates& coordinates,
                std::int32_t* picks) {
  // A coordinate rounds up when its remainder reaches this.
  auto threshold = static_cast<Integer>(coordinates.denominator);
  if (mode == NearestMode::ceil) threshold = 1;
  if (mode == NearestMode::round_prefer_floor) threshold = threshold / 2 + 1;
  if (mode == NearestMode::round_prefer_ceil) threshold = (threshold + 1) / 2;
  Walk<Integer> walk(coordinates);
  for (std::int64_t j = 0; j < coordinates.count; ++j, walk.advance()) {
    const Integer nearest = walk.whole() + (walk.rest() >= threshold ? 1 : 0);
    picks[j] = static_cast<std::int32_t>(std::clamp<Integer>(nearest, 0, length - 1));
  }
}

int radius_of(const Resize& op) { return op.mode == ResizeMode::cubic ? 2 : 1; }

Fraction widening(const Resize& op, const ResizeAxis& axis) {
  if (!op.antialias || !(axis.scale < Fraction{1, 1})) return {1, 1};
  return {axis.scale.denominator, axis.scale.numerator};
}

// The interpolating function over exact distances, in units of the coordinates' denominator.
template <class Integer>
class Curve {
 public:
  Curve(const Resize& op, const Fraction& widen, Int128 denominator)
      : cubic_(op.mode == ResizeMode::cubic), a_(op.cubic_coeff_a) {
    const Int128 unit = denominator * widen.numerator;
    reach_ = static_cast<Integer>((radius_of(op) * unit - 1) / widen.denominator);
    inner_reach_ = static_cast<Integer>((unit - 1) / widen.denominator);
    crossing_ = static_cast<Integer>(unit % widen.denominator == 0 ? inner_reach_ + 1 : -1);
    per_unit_ = static_cast<double>(widen.denominator) / static_cast<double>(unit);
  }

  // The greatest distance inside the support.
  [[nodiscard]] Integer reach() const { return reach_; }

  // Zero only where the exact weight is zero.
  [[nodiscard]] double weight(Integer distance) const {
    if (distance == crossing_) return 0;
    const double t = static_cast<double>(distance) * per_unit_;
    const auto positive = [](double gap) { return std::max(gap, kFaintestWeight); };
    if (!cubic_) return positive(1 - t);
    if (distance <= inner_reach_) return positive(1 - t) * (1 + t - (a_ + 2) * t * t);
    return a_ * positive((t - 1) * (t - 2) * (t - 2));
  }

 private:
  bool cubic_;
  double a_;
  Integer reach_ = 0;
  Integer inner_reach_ = 0;
  Integer crossing_ = 0;
  double per_unit_ = 0;
};

// The taps of one output while they are collected.
struct Taps {
  std::int32_t* sources;
  double* weights;
  std::int32_t count = 0;

  void add(std::int32_t source, double weight) {
    if (weight == 0) return;
    if (count > 0 && sources[count - 1] == source) {
      weights[count - 1] += weight;
      if (weights[count - 1] == 0) --count;
    } else {
      sources[count] = source;
      weights[count++] = weight;
    }
  }
};

// Splits the first tap into halves, quarters and so on until there are `wanted` taps. Added in
// this order they double exactly, so the result is that of the one tap.
template <class Weight>
void pad_taps(std::int32_t count, std::int32_t wanted, std::int32_t* sources, Weight* weights) {
  const std::int32_t extra = wanted - count;
  for (std::int32_t t = count - 1; t > 0; --t) {
    sources[t + extra] = sources[t];
    weights[t + extra] = weights[t];
  }
  for (std::int32_t t = extra; t > 0; --t) {
    weights[0] /= 2;
    weights[t] = weights[0];
    sources[t] = sources[0];
  }
}

template <class Integer, class Weight>
bool fill_filter(const Resize& op, const ResizeAxis& axis, const Coordinates& coordinates,
                 Arena& arena, Filter& filter, const Weight*& table) {
  const std::int64_t entries = coordinates.count * filter.pitch;
  auto* counts = arena.allocate<std::int32_t>(coordinates.count);
  auto* sources = arena.allocate<std::int32_t>(entries);
  auto* weights = arena.allocate<Weight>(entries);
  auto* unrounded = arena.allocate<double>(filter.pitch);
  if (!counts || !sources || !weights || !unrounded) return false;

  const Curve<Integer> curve(op, widening(op, axis), coordinates.denominator);
  const auto denominator = static_cast<Integer>(coordinates.denominator);
  const Integer whole_reach = curve.reach() / denominator;
  const auto clamp = [&](Integer source) {
    return static_cast<std::int32_t>(std::clamp<Integer>(source, 0, axis.in_length - 1));
  };
  Walk<Integer> walk(coordinates);
  for (std::int64_t j = 0; j < coordinates.count; ++j, walk.advance()) {
    Taps taps{sources + j * filter.pitch, unrounded};
    double total = 0;
    Integer source = walk.whole() - whole_reach;
    for (Integer offset = -whole_reach * denominator - walk.rest(); offset <= curve.reach();
         offset += denominator, ++source) {
      if (-offset > curve.reach() || (op.exclude_outside && clamp(source) != source)) continue;
      const double weight = curve.weight(offset < 0 ? -offset : offset);
      taps.add(clamp(source), weight);
      total += weight;
    }
    if (total == 0 || taps.count == 0) {  // Nothing is left to normalise.
      taps.count = 0;
      taps.add(clamp(walk.whole()), total = 1);
    }
    const double normaliser = 1 / total;
    double gain = 0;
    for (std::int32_t t = 0; t < taps.count; ++t) {
      weights[j * filter.pitch + t] = static_cast<Weight>(unrounded[t] * normaliser);
      gain += std::fabs(unrounded[t] * normaliser);
    }
    counts[j] = taps.count;
    filter.most_taps = std::max(filter.most_taps, taps.count);
    filter.gain = std::max(filter.gain, gain);
  }
  for (std::int64_t j = 0; filter.uniform() && j < coordinates.count; ++j) {
    if (counts[j] == filter.most_taps) continue;
    pad_taps(counts[j], filter.most_taps, sources + j * filter.pitch, weights + j * filter.pitch);
    counts[j] = filter.most_taps;
  }
  filter.counts = counts;
  filter.sources = sources;
  table = weights;
  return true;
}

}  // namespace

const std::int32_t* build_picks(NearestMode mode, const ResizeAxis& axis,
                                const Coordinates& coordinates, Arena& arena) {
  if (mode == NearestMode::legacy) {
    mode = axis.scale < Fraction{1, 1} ? NearestMode::ceil : NearestMode::floor;
  }
  auto* picks = arena.allocate<std::int32_t>(coordinates.count);
  if (picks == nullptr) return nullptr;
  const auto fill = fits_64_bits(coordinates) ? fill_picks<std::int64_t> : fill_picks<Int128>;
  fill(mode, axis.in_length, coordinates, picks);
  return picks;
}

double filter_width(const Resize& op, const ResizeAxis& axis) {
  if (op.mode == ResizeMode::nearest) return 1;
  const auto [top, bottom] = widening(op, axis);
  const Int128 width = (2 * Int128{top} * radius_of(op) + bottom - 1) / bottom;
  return static_cast<double>(width);
}

bool filter_fits(const Resize& op, const ResizeAxis& axis, const Coordinates& coordinates) {
  return coordinates.denominator <= kCoordinateLimit / widening(op, axis).numerator;
}

const Filter* build_filter(const Resize& op, const ResizeAxis& axis, const Coordinates& coordinates,
                           bool precise, Arena& arena) {
  Filter filter{
      .pitch = std::min(static_cast<std::int64_t>(filter_width(op, axis)), axis.in_length),
      .step = std::fabs(static_cast<double>(coordinates.step) /
                        static_cast<double>(coordinates.denominator))};
  const auto fill = [&]<class Weight>(const Weight*& table) {
    return fits_64_bits(coordinates)
               ? fill_filter<std::int64_t>(op, axis, coordinates, arena, filter, table)
               : fill_filter<Int128>(op, axis, coordinates, arena, filter, table);
  };
  const bool filled = precise ? fill(filter.precise_weights) : fill(filter.weights);
  return filled ? arena.copy(filter) : nullptr;
}

}  // namespace respool
