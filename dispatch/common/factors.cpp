#include "dispatch/common/factors.hpp"

#include "dispatch/common/rules.hpp"

namespace respool {

Status pack_factors(const Job& job, Arena& arena, ChannelFactors& factors) {
  const Problem& problem = job.problem;
  const AxisTable axis =
      problem.channel_axis ? problem.axes[*problem.channel_axis] : AxisTable{.out_length = 1};
  const std::int64_t length = axis.out_length + kMostFloatLanes;
  auto* scales = arena.allocate<float>(length);
  auto* biases = arena.allocate<float>(length);
  if (scales == nullptr || biases == nullptr) return out_of_memory("a plan's tables");
  const bool flipped =
      std::any_of(job.axes.list.begin(), job.axes.list.begin() + job.axes.rank,
                  [](const Axis& each) { return each.is_channel && each.flipped; });
  for (std::int64_t i = 0; i < length; ++i) {
    const std::int64_t step = i % axis.out_length;
    const std::int64_t channel = axis.out_begin + (flipped ? axis.out_length - 1 - step : step);
    scales[i] = problem.scale_of(channel);
    biases[i] = problem.bias_of(channel);
  }
  const ValueRange range = range_of(job.input.type);
  factors = {axis.out_length,           scales,       biases,
             !is_float(job.input.type), range.lowest, range.highest};
  return {};
}

}  // namespace respool
