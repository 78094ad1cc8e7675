#include "tables/resize.hpp"

#include "tables/checks.hpp"
#include "tables/filters.hpp"
#include "tables/types.hpp"

namespace respool {
namespace {

Dims shape_of(const ResizeAxes& axes, std::size_t rank) {
  Dims shape;
  for (std::size_t axis = 0; axis < rank; ++axis) shape.push_back(axes[axis].out_length);
  return shape;
}

Status pose_channels(const Resize& op, const Dims& shape, Problem& problem) {
  problem.finish = Finish::affine;
  problem.channel_scale = op.channel_scale;
  problem.channel_bias = op.channel_bias;
  if (op.channel_scale.size() <= 1 && op.channel_bias.size() <= 1) return {};
  const auto rank = static_cast<std::int64_t>(shape.size());
  if (op.channel_axis < -rank || op.channel_axis >= rank) {
    return invalid("channel_axis is %s, but must lie in [%d, %d]", Text(op.channel_axis).c_str(),
                   static_cast<int>(-rank), static_cast<int>(rank - 1));
  }
  problem.channel_axis = op.channel_axis + (op.channel_axis < 0 ? rank : 0);
  const auto channels = static_cast<std::size_t>(shape[*problem.channel_axis]);
  const auto check = [&](const char* attribute, std::size_t count) {
    return count <= 1 ? Status{} : check_count(attribute, count, channels);
  };
  RESPOOL_TRY(check("channel_scale", op.channel_scale.size()));
  return check("channel_bias", op.channel_bias.size());
}

Status pose_types(const Resize& op, const Layouts& layouts, Problem& problem) {
  const DataType in = layouts.input.type;
  const DataType out = layouts.output.type;
  const bool scaled = !op.channel_scale.empty() || !op.channel_bias.empty();
  const bool fused = scaled || in != out;
  if (!is_real(in) && (fused || op.mode != ResizeMode::nearest)) {
    return unsupported("input type is %s, which only mode nearest without conversion accepts",
                       name(in));
  }
  if (fused && !is_float(out)) {
    return invalid("output type is %s, but %s a float type", name(out),
                   scaled ? "channel_scale and channel_bias need" : "must be the input's type or");
  }
  // Beyond the usual coefficients, weights can be large enough to cancel float32's digits.
  const bool wild = op.mode == ResizeMode::cubic && (op.cubic_coeff_a < -2 || op.cubic_coeff_a > 0);
  problem.fold = op.mode == ResizeMode::nearest ? Fold::pick : Fold::weigh;
  problem.precise = wild || !fits_float32(in) || !fits_float32(out);
  problem.extrapolation_value = op.extrapolation_value;
  return fused ? pose_channels(op, layouts.output.shape, problem) : Status{};
}

bool needs_table(const ResizeAxis& axis) { return !axis.copied() && axis.in_length > 1; }

Status check_table_size(const Resize& op, const ResizeAxes& axes, const Dims& shape) {
  double entries = 0;
  for (std::size_t i = 0; i < shape.size(); ++i) {
    if (!needs_table(axes[i]) || axes[i].scale.numerator == 0) continue;
    entries += static_cast<double>(axes[i].out_length) * filter_width(op, axes[i]);
  }
  if (entries <= kMostTableEntries) return {};
  return unsupported("%s needs %.3g table entries for output shape %s, but the limit is 2^28",
                     op.sizes.empty() ? "scales" : "sizes", entries, Text(shape).c_str());
}

bool alike(const ResizeAxis& a, const ResizeAxis& b) {
  const auto same = [](const Fraction& x, const Fraction& y) { return !(x < y) && !(y < x); };
  return a.in_length == b.in_length && a.out_length == b.out_length && same(a.scale, b.scale) &&
         same(a.roi_start, b.roi_start) && same(a.roi_end, b.roi_end);
}

// Each tap's rounding in float32 can move a 16-bit result by 0.004, and 0.1 is all that it has.
bool outgrows_float32(const Resize& op, const ResizeAxes& axes, const Layouts& layouts) {
  constexpr double kMostTaps = 16;
  double taps = 0;
  for (std::size_t i = 0; i < layouts.input.shape.size(); ++i) {
    if (needs_table(axes[i]) && axes[i].scale.numerator != 0) taps += filter_width(op, axes[i]);
  }
  return is_16_bit_integer(layouts.output.type) && taps > kMostTaps;
}

// Each output lies halfway between the only input and itself, which a stride of zero makes its
// neighbour.
Status build_repeating_filter(const ResizeAxis& axis, bool precise, Arena& arena,
                              AxisTable& table) {
  table = {.in_length = 2, .out_length = axis.out_length};
  table.filter =
      build_filter({.mode = ResizeMode::linear}, {.in_length = 2},
                   {.first = 1, .denominator = 2, .count = axis.out_length}, precise, arena);
  return table.folded() ? Status{} : out_of_memory("a plan's tables");
}

// The longest, if there is room for one more axis over its repeats. Channels have their own
// factors.
std::optional<std::size_t> axis_to_repeat(const Problem& problem, const ResizeAxes& axes,
                                          std::size_t rank) {
  std::optional<std::size_t> longest;
  std::int64_t to_reach = kShortestRepeatedAxis;
  for (std::size_t i = 0; i < rank && rank < kMaxRank; ++i) {
    if (!needs_table(axes[i]) || axes[i].out_length < to_reach || problem.channel_axis == i)
      continue;
    longest = i;
    to_reach = axes[i].out_length;
  }
  return longest;
}

// If `repeats` is set, the table may list the middle of the axis only once.
Status build_table(const Resize& op, ResizeAxis axis, bool precise, Arena& arena, AxisTable& table,
                   Repeats* repeats) {
  table = {.in_length = axis.in_length, .out_length = axis.out_length};
  if (!needs_table(axis)) return {};
  Coordinates coordinates;
  RESPOOL_TRY(map_coordinates(op, axis, coordinates));
  table.out_begin = coordinates.begin;
  table.out_length = coordinates.count;
  if (repeats != nullptr) {
    const auto margin = static_cast<std::int64_t>(filter_width(op, axis));
    *repeats = find_repeats(coordinates, axis.in_length, margin);
    const std::int64_t unlisted = std::max<std::int64_t>(repeats->count - 1, 0);
    coordinates.count -= unlisted * repeats->outputs;
    axis.in_length -= unlisted * repeats->inputs;
  }
  if (op.mode == ResizeMode::nearest) {
    table.picks = build_picks(op.nearest_mode, axis, coordinates, arena);
  } else if (filter_fits(op, axis, coordinates)) {
    table.filter = build_filter(op, axis, coordinates, precise, arena);
  } else {
    return unsupported("antialias needs more than 124 bits with these scales or this roi");
  }
  return table.folded() ? Status{} : out_of_memory("a plan's tables");
}

}  // namespace

Status resize_shape(const Resize& op, const Dims& input_shape, Dims& shape) {
  ResizeAxes axes;
  RESPOOL_TRY(read_resize_axes(op, input_shape, axes));
  shape = shape_of(axes, input_shape.size());
  return {};
}

Status pose_resize(const Resize& op, const Layouts& layouts, Arena& arena, Problem& problem) {
  ResizeAxes axes;
  RESPOOL_TRY(read_resize_axes(op, layouts.input.shape, axes));
  const Dims shape = shape_of(axes, layouts.input.shape.size());
  RESPOOL_TRY(check_same_shape("output shape", layouts.output.shape, shape));
  RESPOOL_TRY(pose_types(op, layouts, problem));
  if (is_empty(shape)) return {};
  RESPOOL_TRY(check_table_size(op, axes, shape));
  problem.precise |= outgrows_float32(op, axes, layouts);
  const std::optional<std::size_t> longest = axis_to_repeat(problem, axes, shape.size());
  problem.repeated_axis = longest.value_or(0);
  constexpr std::int64_t kMostRepeatingEntries = std::int64_t{1} << 24;
  const bool tables_repeats = op.antialias && repeats_much_work(layouts.input.shape, shape);
  for (std::size_t i = 0; i < shape.size(); ++i) {
    if (tables_repeats && axes[i].in_length == 1 && 2 < shape[i] &&
        shape[i] <= kMostRepeatingEntries) {
      RESPOOL_TRY(build_repeating_filter(axes[i], problem.precise, arena, problem.axes[i]));
    } else if (i > 0 && alike(axes[i], axes[i - 1]) && longest != i && longest != i - 1) {
      problem.axes[i] = problem.axes[i - 1];
    } else {
      RESPOOL_TRY(build_table(op, axes[i], problem.precise, arena, problem.axes[i],
                              longest == i ? &problem.repeats : nullptr));
    }
  }
  return {};
}

}  // namespace respool
