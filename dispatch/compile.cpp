#include "dispatch/compile.hpp"

#include <algorithm>
#include <cmath>

#include "dispatch/families.hpp"
#include "dispatch/program/builder.hpp"
#include "dispatch/run/execute.hpp"
#include "kernels/common/elements.hpp"
#include "tables/errors.hpp"

namespace respool {
namespace {

// Tasks are small enough to balance many threads, and large enough to hide their dispatch.
constexpr double kWorkPerTask = 64 * 1024;
constexpr std::int64_t kMostTasks = 256;

double estimate_work(const Axes& axes, Route route) {
  double work = 0;
  for (const Pass& pass : route) {
    double taps = 1;
    for (int axis = 0; axis < axes.rank; ++axis) {
      if (pass.dst.folded[axis] && !pass.src.folded[axis]) {
        taps *= static_cast<double>(axes[axis].taps());
      }
    }
    const double written = bytes_in(axes, pass.dst);
    work += std::max(bytes_in(axes, pass.src), taps * written) + written;
  }
  return work;
}

// Puts a program at the head of the list. It reads `constant` if that is set.
Status build_program(const Compiler& compiler, const Job& job, Route route, const TileShape& tile,
                     const std::byte* constant, const Program*& programs) {
  Arena& arena = compiler.arena;
  auto* program = arena.allocate<Program>(1);
  if (program == nullptr) return out_of_memory("a plan");
  programs = new (program) Program{.axes = job.axes,
                                   .constant = constant,
                                   .work = estimate_work(job.axes, route),
                                   .next = programs};
  RESPOOL_TRY(cut_into_tiles(job.axes, tile, arena, program->tiling));
  for (int axis = 0; axis < job.axes.rank; ++axis) {
    program->tile_count *= program->tiling[axis].tiles;
  }
  program->task_count = static_cast<std::int64_t>(
      std::clamp(program->work / kWorkPerTask, 1.0,
                 static_cast<double>(std::min(program->tile_count, kMostTasks))));
  if (constant == nullptr && dense_run(job.axes, job.input, job.input.order, kNoAxis).unbroken) {
    program->dense_input_bytes = static_cast<std::size_t>(bytes_in(job.axes, job.input));
  }
  return Builder(job, compiler.target, arena, *program).build(route);
}

// A program for the outputs that the part's tables cover.
Status add_program(const Compiler& compiler, const Family& family, const Part& part,
                   const std::byte* constant, const Program*& programs) {
  Job job(part.problem, compiler.machine);
  job.axes.origin = part.origin;
  RESPOOL_TRY(job.lay_out(part.layouts, family.settle_arithmetic, compiler.arena));
  Route route;
  RESPOOL_TRY(choose_route(job, family.kinds, compiler.arena, route));
  return build_program(compiler, job, route, choose_tile_shape(job, route), constant, programs);
}

// A box of the output, by its first element and its length on each axis.
using Box = PerAxis<AxisTable>;

Box whole_of(const Dims& shape) {
  Box box{};
  for (std::size_t i = 0; i < shape.size(); ++i) box[i].out_length = shape[i];
  return box;
}

// The values of a fill run the same way as the output's channels, so that BGR too is a plain copy.
std::int64_t channel_step(const Layout& output, std::optional<std::size_t> channel_axis) {
  return channel_axis && output.strides[*channel_axis] < 0 ? -1 : 1;
}

// Fills a box with one value, or with one for each step of `channel_axis`.
Status add_fill(const Compiler& compiler, const Layout& output, const Box& box,
                const std::byte* values, std::optional<std::size_t> channel_axis,
                const Program*& programs) {
  Layouts broadcast{{output.type, output.shape, output.shape}, output};
  for (std::size_t i = 0; i < output.shape.size(); ++i) {
    broadcast.input.strides[i] = channel_axis == i ? channel_step(output, channel_axis) : 0;
  }
  if (channel_axis) {
    values +=
        box[*channel_axis].out_begin * channel_step(output, channel_axis) * bytes_of(output.type);
  }
  return add_program(compiler, moves_alone(), {{.axes = box}, broadcast}, values, programs);
}

// The extrapolation value as the output stores it, for each channel that has its own.
const std::byte* extrapolated_values(const Problem& problem, const Layouts& layouts, Arena& arena) {
  const DataType type = layouts.output.type;
  const std::int64_t channels =
      problem.channel_axis ? layouts.output.shape[*problem.channel_axis] : 1;
  auto* values = arena.allocate<std::byte>(channels * bytes_of(type));
  if (values == nullptr) return nullptr;
  const std::int64_t step = channel_step(layouts.output, problem.channel_axis) * bytes_of(type);
  if (step < 0) values -= (channels - 1) * step;
  for (std::int64_t c = 0; c < channels; ++c) {
    double value = problem.extrapolation_of(c);
    if (problem.gives_labels()) {
      if (type == DataType::boolean) value = value > 0.5 ? 1 : 0;
    } else if (std::isfinite(value) || is_integer(layouts.input.type)) {
      // It stands for an input, and so has that type's range.
      const ValueRange range = range_of(layouts.input.type);
      value = std::clamp(value, range.lowest, range.highest);
    }
    if (problem.finish == Finish::affine) value = value * problem.scale_of(c) + problem.bias_of(c);
    scalar::store(type, values + c * step, value);
  }
  return values;
}

// Fills all but the box `kept`, which leaves up to two boxes for each axis.
Status add_fills_around(const Compiler& compiler, const Layout& output, const Box& kept,
                        const std::byte* values, std::optional<std::size_t> channel_axis,
                        const Program*& programs) {
  const Dims& shape = output.shape;
  Box box = whole_of(shape);
  const auto cover = [&](std::size_t axis, std::int64_t begin, std::int64_t end) {
    box[axis] = {.out_begin = begin, .out_length = end - begin};
    if (begin == end) return Status{};
    return add_fill(compiler, output, box, values, channel_axis, programs);
  };
  for (std::size_t i = 0; i < shape.size(); ++i) {
    const AxisTable& inside = kept[i];
    RESPOOL_TRY(cover(i, 0, inside.out_begin));
    RESPOOL_TRY(cover(i, inside.out_begin + inside.out_length, shape[i]));
    if (inside.out_length == 0) break;
    box[i] = {.out_begin = inside.out_begin, .out_length = inside.out_length};
  }
  return {};
}

Status add_extrapolation(const Compiler& compiler, const Problem& problem, const Layouts& layouts,
                         const Program*& programs) {
  const Dims& shape = layouts.output.shape;
  Box kept = problem.axes;
  if (problem.finish == Finish::argmax) kept[*problem.channel_axis].out_length = 1;
  const auto is_covered = [](std::int64_t length, const AxisTable& axis) {
    return axis.out_length == length;
  };
  if (std::equal(shape.begin(), shape.end(), kept.begin(), is_covered)) return {};
  const std::byte* values = extrapolated_values(problem, layouts, compiler.arena);
  if (values == nullptr) return out_of_memory("a plan");
  return add_fills_around(compiler, layouts.output, kept, values, problem.channel_axis, programs);
}

Status make_executor(const Program* programs, Arena& arena, const Runner*& runner) {
  runner = arena.copy(Executor(programs));
  return runner != nullptr ? Status{} : out_of_memory("a plan");
}

}  // namespace

Status Compiler::add_problem(const Family& family, const Problem& problem, const Layouts& layouts,
                             const Program*& programs) const {
  RESPOOL_TRY(add_extrapolation(*this, problem, layouts, programs));
  for (std::size_t i = 0; i < layouts.output.shape.size(); ++i) {
    if (problem.axes[i].out_length == 0) return {};
  }
  return for_each_part(problem, layouts, arena, [&](const Part& part) {
    return add_program(*this, family, part, nullptr, programs);
  });
}

Status Compiler::make_in_step(std::span<const Part> parts, std::span<const Program*> programs,
                              TileShape& tile) const {
  std::array<std::optional<Job>, kMostInStep> jobs;
  std::array<Route, kMostInStep> routes;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const Family& family = family_of(parts[i].problem);
    Job& job = jobs[i].emplace(parts[i].problem, machine);
    RESPOOL_TRY(job.lay_out(parts[i].layouts, family.settle_arithmetic, arena));
    RESPOOL_TRY(choose_route(job, family.kinds, arena, routes[i]));
    const TileShape own = choose_tile_shape(job, routes[i]);
    for (int axis = 0; axis < job.axes.rank; ++axis) {
      std::int64_t& shared = tile[job.axes[axis].logical];
      shared = std::max(shared, own[axis]);
    }
  }
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const Job& job = *jobs[i];
    TileShape own{};
    for (int axis = 0; axis < job.axes.rank; ++axis) {
      own[axis] = std::min(tile[job.axes[axis].logical], job.axes[axis].out_length);
    }
    RESPOOL_TRY(build_program(*this, job, routes[i], own, nullptr, programs[i]));
  }
  return {};
}

Status Compiler::make_extrapolation(const Problem& problem, const Layouts& layouts,
                                    const Runner*& runner) const {
  const Program* programs = nullptr;
  RESPOOL_TRY(add_extrapolation(*this, problem, layouts, programs));
  return make_executor(programs, arena, runner);
}

Status Compiler::make_zero_fill(const Layout& output, const Dims& kept,
                                const Runner*& runner) const {
  static constexpr std::array<std::byte, bytes_of(DataType::complex128)> kZero{};
  const Program* programs = nullptr;
  RESPOOL_TRY(
      add_fills_around(*this, output, whole_of(kept), kZero.data(), std::nullopt, programs));
  return make_executor(programs, arena, runner);
}

}  // namespace respool
