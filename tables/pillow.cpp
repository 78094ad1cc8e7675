// Pillow's tables. It holds the edges of a box in float32, and computes the rest in float64.
#include <algorithm>
#include <cmath>

#include "tables/fixed_point.hpp"
#include "tables/libraries.hpp"

namespace respool {
namespace {

constexpr int kPillowBits = 22;
constexpr int kPillowLowBits = 11;

double pillow_step(const ResizeAxis& axis) {
  const float end = axis.boxed() ? axis.box_end : static_cast<float>(axis.in_length);
  return static_cast<double>(end - axis.box_start) / static_cast<double>(axis.out_length);
}

double pillow_weight(const Curve& curve, bool cubic, double t) {
  if (t >= curve.radius) return 0;
  // A cubic's weight can fall on a tie, which only the same order of operations breaks alike.
  if (const double a = curve.shape; cubic) {
    return t < 1 ? ((a + 2) * t - (a + 3)) * t * t + 1 : (((t - 5) * t + 8) * t - 4) * a;
  }
  const int whole = static_cast<int>(2 * t + 1) / 2;
  return curve.weigh(curve, {whole, t - whole});
}

// Rounds the weights in place, to units of 2^-22 of their total, and drops the zeros at each end.
std::span<const double> round_to_units(std::span<double> weights) {
  double total = 0;
  for (const double weight : weights) total += weight;
  for (double& weight : weights) {
    const double units = total == 0 ? 0 : weight / total * (1 << kPillowBits);
    weight = static_cast<std::int32_t>(units + (units < 0 ? -0.5 : 0.5));
  }
  while (weights.size() > 1 && weights.back() == 0) weights = weights.first(weights.size() - 1);
  while (weights.size() > 1 && weights.front() == 0) weights = weights.subspan(1);
  return weights;
}

}  // namespace

const std::int32_t* build_pillow_picks(const ResizeAxis& axis, Arena& arena) {
  auto* picks = arena.allocate<std::int32_t>(axis.kept());
  if (picks == nullptr) return nullptr;
  const double step = pillow_step(axis);
  double source = axis.box_start + step / 2;
  // The errors of the running sum are part of the rule, so it starts before the crop.
  for (std::int64_t j = -axis.first_kept(); j < axis.kept(); ++j, source += step) {
    if (j < 0) continue;
    picks[j] =
        static_cast<std::int32_t>(std::min(static_cast<std::int64_t>(source), axis.in_length - 1));
  }
  return picks;
}

const Filter* build_pillow_filter(const Resize& op, const ResizeAxis& axis, Arena& arena) {
  const Curve curve = curve_of(op, axis);
  const double step = pillow_step(axis);
  const double support = curve.radius * std::max(step, 1.0);
  const double per_unit = 1 / std::max(step, 1.0);
  // Rounding may widen a window by one, and a zero follows each.
  const std::int64_t pitch =
      std::min(static_cast<std::int64_t>(2 * support) + 2, axis.in_length) + 1;
  const std::int64_t outputs = axis.kept();
  auto* counts = arena.allocate<std::int32_t>(outputs);
  auto* sources = arena.allocate<std::int32_t>(outputs * pitch);
  auto* real = arena.allocate<double>(pitch);
  std::int16_t* low = allocate_fixed_weights(outputs * pitch, arena);
  std::int16_t* high = allocate_fixed_weights(outputs * pitch, arena);
  if (!counts || !sources || !real || !low || !high) return nullptr;
  std::int32_t most_taps = 1;
  for (std::int64_t j = 0; j < outputs; ++j) {
    const double centre =
        axis.box_start + (static_cast<double>(axis.first_kept() + j) + 0.5) * step;
    const auto edge = [&](double place, std::int64_t least, std::int64_t most) {
      return std::clamp(static_cast<std::int64_t>(std::trunc(place + 0.5)), least, most);
    };
    const std::int64_t begin = edge(centre - support, 0, axis.in_length - 1);
    const std::int64_t end = edge(centre + support, begin + 1, axis.in_length);
    for (std::int64_t i = begin; i < end; ++i) {
      real[i - begin] = pillow_weight(curve, op.mode == ResizeMode::cubic,
                                      std::fabs(static_cast<double>(i) - centre + 0.5) * per_unit);
    }
    const std::span units = round_to_units({real, real + (end - begin)});
    counts[j] = static_cast<std::int32_t>(units.size());
    most_taps = std::max(most_taps, counts[j]);
    for (std::int64_t t = 0, entry = j * pitch; t < counts[j]; ++t, ++entry) {
      const auto weight = SplitWeight::of(static_cast<std::int32_t>(units[t]), kPillowLowBits);
      sources[entry] = static_cast<std::int32_t>(begin + (units.data() - real) + t);
      low[entry] = static_cast<std::int16_t>(weight.low);
      high[entry] = static_cast<std::int16_t>(weight.high);
    }
  }
  return arena.copy(Filter{.pitch = pitch,
                           .most_taps = most_taps,
                           .counts = counts,
                           .sources = sources,
                           .fixed = {.weights = high,
                                     .bits = kPillowBits - kPillowLowBits,
                                     .sums = true,
                                     .rounding = Rounding::whole,
                                     .low_weights = low,
                                     .low_bits = kPillowLowBits},
                           .step = step});
}

}  // namespace respool
