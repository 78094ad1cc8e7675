#include "dispatch/factors.hpp"

#include <algorithm>

#include "tables/errors.hpp"
#include "tables/types.hpp"

namespace respool {
namespace {

// Each table runs on for a vector past its end.
constexpr std::int64_t kMostLanes = kAlignment / sizeof(float);

}  // namespace

Status pack_scales(Arena& arena, Setup& setup) {
  const Windows& windows = *setup.windows;
  setup.scale = reciprocal(static_cast<double>(windows.kernel));
  const std::int64_t last = windows.out_length - 1;
  if (windows.all_full() ||
      (windows.divisor_counts_padding && windows.at(last).divisor == windows.kernel)) {
    return {};
  }
  const std::int64_t length = windows.out_length * setup.pixel + kMostLanes;
  auto* scales = arena.allocate<float>(length);
  if (scales == nullptr) return out_of_memory("a plan's tables");
  std::fill_n(scales, length, setup.scale);
  const auto set = [&](std::int64_t j) {
    std::fill_n(scales + j * setup.pixel, setup.pixel,
                reciprocal(static_cast<double>(windows.at(j).divisor)));
  };
  for (std::int64_t j = 0; j <= last && windows.start(j) < 0; ++j) set(j);
  for (std::int64_t j = last; j >= 0 && windows.start(j) + windows.span() > windows.in_length;
       --j) {
    set(j);
  }
  setup.scales = scales;
  return {};
}

Status pack_divisors(const Windows& windows, Arena& arena, Setup& setup) {
  const std::int64_t length = windows.out_length * setup.pixel + kMostLanes;
  auto* counts = arena.allocate<float>(length);
  auto* divisors = arena.allocate<float>(length);
  if (counts == nullptr || divisors == nullptr) return out_of_memory("a plan's tables");
  std::fill_n(counts + length - kMostLanes, kMostLanes, 1);
  std::fill_n(divisors + length - kMostLanes, kMostLanes, 1);
  for (std::int64_t j = 0; j < windows.out_length; ++j) {
    const Window window = windows.at(j);
    std::fill_n(counts + j * setup.pixel, setup.pixel, static_cast<float>(window.count));
    std::fill_n(divisors + j * setup.pixel, setup.pixel,
                static_cast<float>(std::max<std::int64_t>(window.divisor, 1)));
  }
  setup.counts = counts;
  setup.divisors = divisors;
  return {};
}

Status pack_factors(const Problem& problem, DataType in_type, Arena& arena,
                    ChannelFactors& factors) {
  const AxisTable axis =
      problem.channel_axis ? problem.axes[*problem.channel_axis] : AxisTable{.out_length = 1};
  const std::int64_t length = axis.out_length + kMostLanes;
  auto* scales = arena.allocate<float>(length);
  auto* biases = arena.allocate<float>(length);
  if (scales == nullptr || biases == nullptr) return out_of_memory("a plan's tables");
  for (std::int64_t i = 0; i < length; ++i) {
    scales[i] = problem.scale_of(axis.out_begin + i % axis.out_length);
    biases[i] = problem.bias_of(axis.out_begin + i % axis.out_length);
  }
  const ValueRange range = range_of(in_type);
  factors = {axis.out_length,    factors.interleaved, scales,       biases,
             !is_float(in_type), range.lowest,        range.highest};
  return {};
}

}  // namespace respool
