#include "dispatch/compile.hpp"

#include <algorithm>
#include <cmath>

#include "dispatch/passes/builder.hpp"
#include "dispatch/schedule/parts.hpp"
#include "kernels/scalar/elements.hpp"
#include "tables/errors.hpp"

namespace respool {
namespace {

// Tasks are small enough to balance many threads, and large enough to hide their dispatch.
constexpr double kWorkPerTask = 256 * 1024;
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

// A program for the outputs that the part's tables cover. It reads `constant` if that is set.
Status add_program(const Compiler& compiler, const Part& part, const std::byte* constant,
                   const Program*& programs) {
  Arena& arena = compiler.arena;
  Job job(part.problem, compiler.machine);
  job.axes.origin = part.origin;
  RESPOOL_TRY(job.lay_out(part.layouts, arena));
  Route route;
  RESPOOL_TRY(choose_route(job, compiler.kinds, arena, route));

  auto* program = arena.allocate<Program>(1);
  if (program == nullptr) return out_of_memory("a plan");
  programs = new (program) Program{.axes = job.axes,
                                   .constant = constant,
                                   .work = estimate_work(job.axes, route),
                                   .next = programs};
  RESPOOL_TRY(choose_tiling(job, route, arena, program->tiling));
  for (int axis = 0; axis < job.axes.rank; ++axis) {
    program->tile_count *= program->tiling[axis].tiles;
  }
  program->task_count = static_cast<std::int64_t>(
      std::clamp(program->work / kWorkPerTask, 1.0,
                 static_cast<double>(std::min(program->tile_count, kMostTasks))));
  if (constant == nullptr && dense_run(job.axes, job.input, job.input.order, kNoAxis).unbroken) {
    program->dense_input_bytes = static_cast<std::size_t>(bytes_in(job.axes, job.input));
  }
  return Builder(job, compiler.kernels, arena, *program).build(route);
}

// A box of the output, by its first element and its length on each axis.
using Box = PerAxis<AxisTable>;

Box whole_of(const Dims& shape) {
  Box box{};
  for (std::size_t i = 0; i < shape.size(); ++i) box[i].out_length = shape[i];
  return box;
}

// Fills a box with one value, or with one for each step of `channel_axis`.
Status add_fill(const Compiler& compiler, const Layout& output, const Box& box,
                const std::byte* values, std::optional<std::size_t> channel_axis,
                const Program*& programs) {
  Layouts broadcast{{output.type, output.shape, output.shape}, output};
  for (std::size_t i = 0; i < output.shape.size(); ++i) {
    broadcast.input.strides[i] = channel_axis == i ? 1 : 0;
  }
  if (channel_axis) values += box[*channel_axis].out_begin * bytes_of(output.type);
  return add_program(compiler, {{.axes = box}, broadcast}, values, programs);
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

}  // namespace

Status Compiler::add_problem(const Problem& problem, const Layouts& layouts,
                             const Program*& programs) const {
  bool any_outside = false;
  bool all_outside = false;
  for (std::size_t i = 0; i < layouts.output.shape.size(); ++i) {
    any_outside |= problem.axes[i].out_length < layouts.output.shape[i];
    all_outside |= problem.axes[i].out_length == 0;
  }
  if (any_outside) {
    const std::byte* values = extrapolated_values(problem, layouts, arena);
    if (values == nullptr) return out_of_memory("a plan");
    RESPOOL_TRY(add_fills_around(*this, layouts.output, problem.axes, values, problem.channel_axis,
                                 programs));
  }
  if (all_outside) return {};
  return for_each_part(problem, layouts, arena, [&](const Part& part) {
    return add_program(*this, part, nullptr, programs);
  });
}

Status Compiler::add_zero_fill(const Layout& output, const Dims& kept,
                               const Program*& programs) const {
  static constexpr std::array<std::byte, bytes_of(DataType::complex128)> kZero{};
  return add_fills_around(*this, output, whole_of(kept), kZero.data(), std::nullopt, programs);
}

}  // namespace respool
