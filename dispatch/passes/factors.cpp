#include "dispatch/passes/factors.hpp"

#include "dispatch/passes/common.hpp"

namespace respool {

Status pack_factors(const Job& job, Arena& arena, ChannelFactors& factors) {
  const Problem& problem = job.problem;
  const AxisTable axis =
      problem.channel_axis ? problem.axes[*problem.channel_axis] : AxisTable{.out_length = 1};
  const std::int64_t length = axis.out_length + kMostFloatLanes;
  auto* scales = arena.allocate<float>(length);
  auto* biases = arena.allocate<float>(length);
  if (scales == nullptr || biases == nullptr) return out_of_memory("a plan's tables");
  for (std::int64_t i = 0; i < length; ++i) {
    scales[i] = problem.scale_of(axis.out_begin + i % axis.out_length);
    biases[i] = problem.bias_of(axis.out_begin + i % axis.out_length);
  }
  const ValueRange range = range_of(job.input.type);
  factors = {axis.out_length,           scales,       biases,
             !is_float(job.input.type), range.lowest, range.highest};
  return {};
}

}  // namespace respool
