#include "tables/resize.hpp"

#include <algorithm>
#include <cmath>

#include "tables/checks.hpp"
#include "tables/resize_tables.hpp"
#include "tables/types.hpp"

namespace respool {
namespace {

Dims shape_of(const ResizeAxes& axes, std::size_t rank) {
  Dims shape;
  for (std::size_t axis = 0; axis < rank; ++axis)
    shape.push_back(axes[axis].crop_end - axes[axis].crop_begin);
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

Status pose_types(const Resize& op, const Layouts& layouts, Problem& problem) {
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
  // Beyond the usual coefficients, weights can be large enough to cancel float32's digits.
  const bool wild = op.mode == ResizeMode::cubic && (op.cubic_coeff_a < -2 || op.cubic_coeff_a > 0);
  problem.fold = op.mode == ResizeMode::nearest ? Fold::pick : Fold::weigh;
  problem.precise = wild || !fits_float32(in) || !fits_float32(out) ||
                    (scaled && is_8_bit_integer(out) && scales_beyond_float32(op, in));
  problem.extrapolation_value = op.extrapolation_value;
  return fused ? pose_channels(op, layouts.output.shape, problem) : Status{};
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
  return is_empty(shape) ? Status{} : build_resize_tables(op, axes, layouts, arena, problem);
}

}  // namespace respool
