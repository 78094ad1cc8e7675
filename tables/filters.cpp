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

// A Curve over exact distances, which count in units of the coordinates' denominator.
template <class Integer>
class ExactCurve {
 public:
  ExactCurve(const Curve& curve, Int128 denominator)
      : curve_(curve),
        unit_(denominator * curve.widening.numerator),
        reach_(static_cast<Integer>((curve.radius * unit_ - 1) / curve.widening.denominator)),
        per_unit_(static_cast<double>(curve.widening.denominator) / static_cast<double>(unit_)) {}

  // The greatest distance inside the support.
  [[nodiscard]] Integer reach() const { return reach_; }

  // Zero only where the exact weight is zero.
  [[nodiscard]] double weight(Integer exact) const {
    const double t = static_cast<double>(exact) * per_unit_;
    const int whole = static_cast<int>(2 * t + 1) / 2;
    Distance distance{whole, t - whole};
    // Rounding must not decide on which side of a zero the distance lies.
    if (std::fabs(distance.rest) < 0x1p-10) {
      distance.rest = static_cast<double>(exact * curve_.widening.denominator - whole * unit_) /
                      static_cast<double>(unit_);
    }
    const double weight = curve_.weigh(curve_, distance);
    return weight == 0 ? 0 : std::copysign(std::max(std::fabs(weight), kFaintestWeight), weight);
  }

 private:
  const Curve& curve_;
  Int128 unit_;
  Integer reach_;
  double per_unit_;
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

// Fills in a Filter, one output at a time.
template <class Integer, class Weight>
class FilterBuilder {
 public:
  FilterBuilder(const Curve& curve, std::int64_t length, const Coordinates& coordinates,
                Filter& filter)
      : coordinates_(coordinates),
        filter_(filter),
        curve_(curve, coordinates.denominator),
        denominator_(static_cast<Integer>(coordinates.denominator)),
        whole_reach_(curve_.reach() / denominator_),
        length_(length),
        exclude_outside_(curve.excludes_outside),
        blends_(curve.radius == 1 && !curve.is_widened() && fits_64_bits(coordinates)),
        per_unit_(1 / static_cast<double>(denominator_)) {
    filter_.gain = 1;
  }

  // Returns the weights, or null when memory runs out.
  const Weight* build(Arena& arena) {
    const std::int64_t outputs = coordinates_.count;
    filter_.counts = counts_ = arena.allocate<std::int32_t>(outputs);
    filter_.sources = sources_ = arena.allocate<std::int32_t>(outputs * filter_.pitch);
    weights_ = arena.allocate<Weight>(outputs * filter_.pitch);
    unrounded_ = arena.allocate<double>(filter_.pitch);
    if (!counts_ || !sources_ || !weights_ || !unrounded_) return nullptr;

    const Period period = period_of(coordinates_);
    Walk<Integer> walk(coordinates_);
    for (std::int64_t j = 0; j < outputs; ++j, walk.advance()) {
      if (blends_) j = blend(j, walk);
      if (j == outputs) break;
      if (j >= period.outputs && is_inside(walk.whole()) &&
          is_inside(walk.whole() - period.inputs)) {
        repeat(j, period);
      } else {
        compute(j, walk);
      }
    }
    for (std::int64_t j = 0; filter_.uniform() && j < outputs; ++j) {
      if (counts_[j] == filter_.most_taps) continue;
      pad_taps(counts_[j], filter_.most_taps, sources_ + j * filter_.pitch,
               weights_ + j * filter_.pitch);
      counts_[j] = filter_.most_taps;
    }
    return weights_;
  }

 private:
  [[nodiscard]] bool is_inside(Integer whole) const {
    return whole >= whole_reach_ && whole + whole_reach_ + 1 < length_;
  }

  [[nodiscard]] std::int32_t clamp(Integer source) const {
    return static_cast<std::int32_t>(std::clamp<Integer>(source, 0, length_ - 1));
  }

  // Away from the edges, an output has the weights of the one a period before it.
  void repeat(std::int64_t j, const Period& period) {
    const std::int64_t at = j * filter_.pitch;
    const std::int64_t before = at - period.outputs * filter_.pitch;
    const std::int32_t count = counts_[j] = counts_[j - period.outputs];
    for (std::int32_t t = 0; t < count; ++t) {
      sources_[at + t] = sources_[before + t] + static_cast<std::int32_t>(period.inputs);
      weights_[at + t] = weights_[before + t];
    }
  }

  // Takes the outputs from `first` for as long as two neighbours share the weight, which needs no
  // normalising. Returns where those end.
  std::int64_t blend(std::int64_t first, Walk<Integer>& given) {
    // A copy stays in registers.
    Walk<Integer> walk = given;
    std::int64_t j = first;
    for (; j < coordinates_.count && walk.rest() != 0 && is_inside(walk.whole());
         ++j, walk.advance()) {
      const auto source = static_cast<std::int32_t>(walk.whole());
      counts_[j] = 2;
      sources_[2 * j] = source;
      sources_[2 * j + 1] = source + 1;
      weights_[2 * j] =
          static_cast<Weight>(static_cast<double>(denominator_ - walk.rest()) * per_unit_);
      weights_[2 * j + 1] = static_cast<Weight>(static_cast<double>(walk.rest()) * per_unit_);
    }
    if (j > first) filter_.most_taps = 2;
    given = walk;
    return j;
  }

  void compute(std::int64_t j, const Walk<Integer>& walk) {
    Taps taps{sources_ + j * filter_.pitch, unrounded_};
    double total = 0;
    Integer source = walk.whole() - whole_reach_;
    for (Integer offset = -whole_reach_ * denominator_ - walk.rest(); offset <= curve_.reach();
         offset += denominator_, ++source) {
      if (-offset > curve_.reach() || (exclude_outside_ && clamp(source) != source)) continue;
      const double weight = curve_.weight(offset < 0 ? -offset : offset);
      taps.add(clamp(source), weight);
      total += weight;
    }
    if (total == 0 || taps.count == 0) {  // Nothing is left to normalise.
      total = 1;
      taps.count = 0;
      taps.add(clamp(walk.whole()), total);
    }
    const double normaliser = 1 / total;
    double gain = 0;
    for (std::int32_t t = 0; t < taps.count; ++t) {
      weights_[j * filter_.pitch + t] = static_cast<Weight>(unrounded_[t] * normaliser);
      gain += std::fabs(unrounded_[t] * normaliser);
    }
    counts_[j] = taps.count;
    filter_.most_taps = std::max(filter_.most_taps, taps.count);
    filter_.gain = std::max(filter_.gain, gain);
  }

  const Coordinates& coordinates_;
  Filter& filter_;
  const ExactCurve<Integer> curve_;
  const Integer denominator_;
  const Integer whole_reach_;
  const std::int64_t length_;
  const bool exclude_outside_;
  const bool blends_;
  const double per_unit_;
  std::int32_t* counts_ = nullptr;
  std::int32_t* sources_ = nullptr;
  Weight* weights_ = nullptr;
  double* unrounded_ = nullptr;
};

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

bool filter_fits(const Curve& curve, const Coordinates& coordinates) {
  return coordinates.denominator <=
         kCoordinateLimit / curve.widening.numerator / ceil_div(curve.radius, 2);
}

const Filter* build_filter(const Curve& curve, std::int64_t length, const Coordinates& coordinates,
                           bool precise, Arena& arena) {
  Filter filter{.pitch = std::min(static_cast<std::int64_t>(curve.width()), length),
                .step = std::fabs(static_cast<double>(coordinates.step) /
                                  static_cast<double>(coordinates.denominator))};
  const auto fill = [&]<class Weight>(const Weight*& table) {
    table =
        fits_64_bits(coordinates)
            ? FilterBuilder<std::int64_t, Weight>(curve, length, coordinates, filter).build(arena)
            : FilterBuilder<Int128, Weight>(curve, length, coordinates, filter).build(arena);
    return table != nullptr;
  };
  const bool filled = precise ? fill(filter.precise_weights) : fill(filter.weights);
  return filled ? arena.copy(filter) : nullptr;
}

}  // namespace respool
