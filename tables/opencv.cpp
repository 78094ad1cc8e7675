// OpenCV's tables. It finds a source in float64, and for linear rounds that to float32.
#include <algorithm>
#include <cmath>

#include "tables/fixed_point.hpp"
#include "tables/libraries.hpp"

namespace respool {
namespace {

constexpr int kOpencvBits = 11;

double opencv_step(const ResizeAxis& axis) {
  const double length =
      axis.boxed() ? double{axis.box_end} - axis.box_start : static_cast<double>(axis.in_length);
  return 1 / (static_cast<double>(axis.out_length) / length);
}

std::int32_t clamp_source(double source, const ResizeAxis& axis) {
  return static_cast<std::int32_t>(
      std::clamp(source, 0.0, static_cast<double>(axis.in_length - 1)));
}

}  // namespace

const std::int32_t* build_opencv_picks(const ResizeAxis& axis, Arena& arena) {
  auto* picks = arena.allocate<std::int32_t>(axis.kept());
  const double step = opencv_step(axis);
  // The whole part stays apart, so that a box of whole pixels picks as a slice would.
  const double whole = std::floor(axis.box_start);
  for (std::int64_t j = 0; picks != nullptr && j < axis.kept(); ++j) {
    const double offset =
        (axis.box_start - whole) + static_cast<double>(axis.first_kept() + j) * step;
    picks[j] = clamp_source(whole + std::floor(offset), axis);
  }
  return picks;
}

const Filter* build_opencv_filter(const ResizeAxis& axis, Arena& arena) {
  constexpr std::int64_t kPitch = 3;
  const std::int64_t outputs = axis.kept();
  auto* counts = arena.allocate<std::int32_t>(outputs);
  auto* sources = arena.allocate<std::int32_t>(outputs * kPitch);
  std::int16_t* weights = allocate_fixed_weights(outputs * kPitch, arena);
  if (!counts || !sources || !weights) return nullptr;
  const double step = opencv_step(axis);
  const bool is_width = axis.side == Side::width;
  for (std::int64_t j = 0; j < outputs; ++j) {
    const auto source =
        static_cast<float>((static_cast<double>(axis.first_kept() + j) + 0.5) * step - 0.5);
    const float whole = std::floor(source);
    std::int32_t* own = sources + j * kPitch;
    own[0] = clamp_source(whole, axis);
    own[1] = clamp_source(double{whole} + 1, axis);
    // Beyond the sides one tap takes all the weight. Beyond the top and bottom both read the edge.
    const bool is_beyond_side = is_width && own[0] == own[1];
    const float share = is_beyond_side ? 0 : source - whole;
    counts[j] = is_beyond_side ? 1 : 2;
    weights[j * kPitch] = static_cast<std::int16_t>(std::rint((1 - share) * (1 << kOpencvBits)));
    weights[j * kPitch + 1] = static_cast<std::int16_t>(std::rint(share * (1 << kOpencvBits)));
  }
  return arena.copy(Filter{.pitch = kPitch,
                           .most_taps = 2,
                           .counts = counts,
                           .sources = sources,
                           .fixed = {.weights = weights,
                                     .bits = kOpencvBits,
                                     .sums = is_width,
                                     .rounding = Rounding::truncated},
                           .step = step});
}

}  // namespace respool
