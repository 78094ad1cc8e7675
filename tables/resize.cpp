#include "tables/resize.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "tables/built_operators.hpp"
#include "tables/checks.hpp"
#include "tables/labels.hpp"
#include "tables/resize_tables.hpp"
#include "tables/types.hpp"

namespace respool {
namespace {

Status read_shape(const Resize& op, const Dims& input_shape, ResizeAxes& axes, Dims& shape) {
  RESPOOL_TRY(read_resize_axes(op, input_shape, axes));
  for (std::size_t axis = 0; axis < input_shape.size(); ++axis) {
    shape.push_back(axes[axis].crop_end - axes[axis].crop_begin);
  }
  if constexpr (is_built(OperatorGroup::labels)) {
    if (gives_labels(op)) return check_labels(op, axes, shape);
  }
  return {};
}

// Float32 keeps an 8-bit result within its promise only while the terms that make it are small.
bool scales_beyond_float32(const Resize& op, DataType in) {
  constexpr double kLargestTerm = 8192;
  const auto exceeds = [](std::span<const float> values, double limit) {
    return std::any_of(values.begin(), values.end(), [&](float v) { return std::fabs(v) > limit; });
  };
  return exceeds(op.channel_bias, kLargestTerm) ||
         (is_integer(in) && exceeds(op.channel_scale, kLargestTerm / range_of(in).highest)) ||
         (op.channel_scale.empty() && is_16_bit_integer(in));
}

Status pose_values(const Resize& op, const Layouts& layouts, Problem& problem) {
  const DataType in = layouts.input.type;
  const DataType out = layouts.output.type;
  const bool scaled = !op.channel_scale.empty() || !op.channel_bias.empty();
  const bool fused = scaled || in != out;
  if (!is_real(in) && (fused || op.mode != ResizeMode::nearest)) {
    return unsupported("input type is %s, which only mode nearest without conversion accepts",
                       name(in));
  }
  if (fused && !is_float(out) && !(scaled && is_8_bit_integer(out))) {
    return invalid(
        "output type is %s, but %s", name(out),
        scaled
            ? "channel_scale and channel_bias need a float type, int8 or uint8"
            : "without channel_scale or channel_bias it must be the input's type or a float type");
  }
  if (fused) problem.finish = Finish::affine;
  problem.precise |=
      !fits_float32(out) || (scaled && is_8_bit_integer(out) && scales_beyond_float32(op, in));
  return {};
}

}  // namespace

void pose_fold(const Resize& op, DataType input_type, Problem& problem) {
  // Beyond the usual coefficients, weights can be large enough to cancel float32's digits.
  const bool wild = op.mode == ResizeMode::cubic && (op.cubic_coeff_a < -2 || op.cubic_coeff_a > 0);
  problem.fold = op.mode == ResizeMode::nearest ? Fold::pick : Fold::weigh;
  problem.precise = wild || !fits_float32(input_type);
}

Status read_channel_axis(const Resize& op, std::size_t rank, std::size_t& axis) {
  const auto count = static_cast<std::int64_t>(rank);
  const std::int64_t given = op.channel_axis.value_or(1);
  if (given < -count || given >= count) {
    return invalid("channel_axis is %s, but must lie in [%d, %d]", Text(given).c_str(),
                   static_cast<int>(-count), static_cast<int>(count - 1));
  }
  axis = given + (given < 0 ? count : 0);
  return {};
}

Status pose_channels(const Resize& op, const ResizeAxes& axes, const Dims& shape,
                     Problem& problem) {
  if (op.extrapolation_value != 0 && !op.extrapolation_values.empty()) {
    return invalid("extrapolation_value and extrapolation_values are both given; give one");
  }
  problem.extrapolation_value = op.extrapolation_value;
  problem.extrapolation_values = op.extrapolation_values;
  problem.channel_scale = op.channel_scale;
  problem.channel_bias = op.channel_bias;
  const std::array<std::pair<const char*, std::size_t>, 3> lists{
      {{"channel_scale", op.channel_scale.size()},
       {"channel_bias", op.channel_bias.size()},
       {"extrapolation_value", op.extrapolation_values.size()}}};
  for (const auto& [attribute, count] : lists) {
    if (count <= 1) continue;
    std::size_t axis = 0;
    RESPOOL_TRY(read_channel_axis(op, shape.size(), axis));
    if (!op.channel_axis && (axes[axis].named || !axes[axis].copied())) {
      return invalid(
          "channel_axis is not given, and its default of 1 is an axis that is resized; name the "
          "axis that %s lists",
          attribute);
    }
    if (std::cmp_not_equal(count, shape[axis])) {
      return invalid(
          "%s has %zu entries, but needs 1 or %s, the output's length on channel_axis %s",
          attribute, count, Text(shape[axis]).c_str(), Text(op.channel_axis.value_or(1)).c_str());
    }
    problem.channel_axis = axis;
  }
  return {};
}

Status resize_shape(const Resize& op, const Dims& input_shape, Dims& shape) {
  ResizeAxes axes;
  return read_shape(op, input_shape, axes, shape);
}

Status pose_resize(const Resize& op, const Layouts& layouts, Arena& arena, Problem& problem) {
  ResizeAxes axes;
  Dims shape;
  RESPOOL_TRY(read_shape(op, layouts.input.shape, axes, shape));
  RESPOOL_TRY(check_same_shape("output shape", layouts.output.shape, shape));
  pose_fold(op, layouts.input.type, problem);
  if constexpr (is_built(OperatorGroup::labels)) {
    if (gives_labels(op)) RESPOOL_TRY(pose_labels(op, layouts, problem));
  }
  if (!gives_labels(op)) RESPOOL_TRY(pose_values(op, layouts, problem));
  RESPOOL_TRY(pose_channels(op, axes, shape, problem));
  return is_empty(shape) ? Status{} : build_resize_tables(op, axes, layouts, arena, problem);
}

}  // namespace respool
