#include "dispatch/program.hpp"

#include <algorithm>
#include <cmath>

#include "dispatch/bind.hpp"
#include "kernels/scalar/elements.hpp"
#include "tables/errors.hpp"

namespace respool {
namespace {

// Tasks are small enough to balance many threads, and large enough to hide their dispatch.
constexpr double kWorkPerTask = 256 * 1024;
constexpr std::int64_t kMostTasks = 256;

double estimate_work(const Job& job, const Route& route) {
  double work = 0;
  for (int i = 0; i < route.leg_count; ++i) {
    const Stage& dst = route.stages[i + 1];
    const Leg& leg = route.legs[i];
    std::int64_t taps = 1;
    for (int a = 0; a < job.axes.rank; ++a) {
      taps *= a == leg.axis || leg.outer_axes[a] ? job.axes[a].taps() : 1;
    }
    work += std::max(stage_bytes(job.axes, route.stages[i]),
                     static_cast<double>(taps) * stage_bytes(job.axes, dst)) +
            stage_bytes(job.axes, dst);
  }
  return work;
}

// Puts a program for the problem's own outputs at the head of the list.
Status add_program(const Problem& problem, const Layouts& layouts, const KernelSet& kernels,
                   const std::byte* constant, Arena& arena, const Program*& programs) {
  Job job{problem, kernels, layouts.input.type, layouts.output.type};
  RESPOOL_TRY(arrange_axes(problem, layouts, arena, job.axes));
  RESPOOL_TRY(settle_arithmetic(job, arena));
  Route route;
  choose_route(job, route);

  Program* program = arena.copy(Program{.axes = job.axes,

                                        .constant = constant,

                                        .work = estimate_work(job, route),
                                        .next = programs});
  if (program == nullptr) return out_of_memory("a plan");
  RESPOOL_TRY(choose_tiling(job, route, arena, program->tiling));
  for (int axis = 0; axis < job.axes.rank; ++axis) {
    program->tile_count *= program->tiling[axis].tiles;
  }
  program->task_count = static_cast<std::int64_t>(
      std::clamp(program->work / kWorkPerTask, 1.0,
                 static_cast<double>(std::min(program->tile_count, kMostTasks))));
  for (std::size_t i = 0; i < layouts.output.shape.size(); ++i) {
    program->output_offset +=
        problem.axes[i].out_begin * layouts.output.strides[i] * bytes_of(job.out_type);
  }
  programs = program;
  return bind(job, route, arena, *program);
}

// The extrapolation value as the output stores it, for each channel that has its own.
const std::byte* extrapolated_values(const Problem& problem, const Layouts& layouts, Arena& arena) {
  const DataType type = layouts.output.type;
  const std::int64_t channels =
      problem.channel_axis ? layouts.output.shape[*problem.channel_axis] : 1;
  auto* values = arena.allocate<std::byte>(channels * bytes_of(type));
  double saturated = problem.extrapolation_value;
  if (std::isfinite(saturated) || is_integer(layouts.input.type)) {
    const ValueRange range = range_of(layouts.input.type);
    saturated = std::clamp(saturated, range.lowest, range.highest);
  }
  for (std::int64_t c = 0; values != nullptr && c < channels; ++c) {
    const double value = problem.finish == Finish::affine
                             ? saturated * problem.scale_of(c) + problem.bias_of(c)
                             : saturated;
    scalar::store(type, values + c * bytes_of(type), value);
  }
  return values;
}

// The outputs outside a crop are up to two boxes for each axis: copies of a broadcast constant.
Status add_extrapolation(const Problem& problem, const Layouts& layouts, const KernelSet& kernels,
                         Arena& arena, const Program*& programs) {
  const Dims& shape = layouts.output.shape;
  const std::byte* values = extrapolated_values(problem, layouts, arena);
  if (values == nullptr) return out_of_memory("a plan");
  Layouts broadcast{{layouts.output.type, shape, shape}, layouts.output};
  Problem box;
  for (std::size_t i = 0; i < shape.size(); ++i) {
    broadcast.input.strides[i] = problem.channel_axis == i ? 1 : 0;
    box.axes[i].out_length = shape[i];
  }
  const auto cover = [&](std::size_t axis, std::int64_t begin, std::int64_t end) {
    box.axes[axis] = {.out_begin = begin, .out_length = end - begin};
    if (begin == end) return Status{};
    const std::int64_t channel =
        problem.channel_axis ? box.axes[*problem.channel_axis].out_begin : 0;
    return add_program(box, broadcast, kernels, values + channel * bytes_of(layouts.output.type),
                       arena, programs);
  };
  for (std::size_t i = 0; i < shape.size(); ++i) {
    const AxisTable& inside = problem.axes[i];
    RESPOOL_TRY(cover(i, 0, inside.out_begin));
    RESPOOL_TRY(cover(i, inside.out_begin + inside.out_length, shape[i]));
    if (inside.out_length == 0) break;
    box.axes[i] = {.out_begin = inside.out_begin, .out_length = inside.out_length};
  }
  return {};
}

}  // namespace

Status compile(const Problem& problem, const Layouts& layouts, const KernelSet& kernels,
               Arena& arena, const Program*& programs) {
  bool any_outside = false;
  bool all_outside = false;
  for (std::size_t i = 0; i < layouts.output.shape.size(); ++i) {
    any_outside |= problem.axes[i].out_length < layouts.output.shape[i];
    all_outside |= problem.axes[i].out_length == 0;
  }
  if (any_outside) RESPOOL_TRY(add_extrapolation(problem, layouts, kernels, arena, programs));
  return all_outside ? Status{} : add_program(problem, layouts, kernels, nullptr, arena, programs);
}

}  // namespace respool
