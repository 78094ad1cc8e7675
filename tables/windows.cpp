#include "tables/windows.hpp"

#include <algorithm>

#include "tables/checks.hpp"
#include "tables/problem.hpp"

namespace respool {
namespace {

Status check_optional(const char* attribute, const Dims& values, std::size_t count,
                      std::int64_t least) {
  if (!values.empty()) RESPOOL_TRY(check_count(attribute, values.size(), count));
  return check_entries(attribute, values, least);
}

// Too many entries usually mean a tensor that lacks its first axes.
Status check_spatial_count(const char* attribute, const Dims& values, const Dims& input_shape) {
  const std::size_t spatial = input_shape.size() - kFirstSpatialAxis;
  if (values.size() <= spatial) return check_count(attribute, values.size(), spatial);
  return invalid(
      "%s has %zu entries, but input shape %s needs %zu; a batch or channel axis may be missing",
      attribute, values.size(), Text(input_shape).c_str(), spatial);
}

Status check_attributes(const Windowing& op, std::size_t spatial) {
  RESPOOL_TRY(check_entries("kernel_shape", op.kernel_shape, 1));
  RESPOOL_TRY(check_optional("strides", op.strides, spatial, 1));
  RESPOOL_TRY(check_optional("dilations", op.dilations, spatial, 1));
  RESPOOL_TRY(check_optional("pads", op.pads, 2 * spatial, 0));
  RESPOOL_TRY(check_optional("output_shape", op.output_shape, kFirstSpatialAxis + spatial, 0));
  RESPOOL_TRY(check_enum("auto_pad", op.auto_pad));
  if (op.auto_pad != AutoPad::notset &&
      std::any_of(op.pads.begin(), op.pads.end(), [](std::int64_t pad) { return pad != 0; })) {
    return invalid("pads is %s, but with auto_pad %s it must be absent or zero",
                   Text(op.pads).c_str(), name(op.auto_pad));
  }
  return {};
}

void pad_to_same_length(AutoPad auto_pad, Windows& axis) {
  axis.out_length = ceil_div(axis.in_length, axis.stride);
  const std::int64_t total =
      std::max<std::int64_t>(0, (axis.out_length - 1) * axis.stride + axis.span() - axis.in_length);
  axis.pad_begin = (total + (auto_pad == AutoPad::same_lower ? 1 : 0)) / 2;
  axis.pad_end = total - axis.pad_begin;
}

std::int64_t count_windows(const Windows& axis, bool ceil_mode) {
  const std::int64_t room = axis.in_length + axis.pad_begin + axis.pad_end - axis.span();
  if (!ceil_mode) return floor_div(room, axis.stride) + 1;
  const std::int64_t count = 1 - floor_div(-room, axis.stride);
  return count > 0 && axis.start(count - 1) >= axis.in_length ? count - 1 : count;
}

}  // namespace

Status check_pooled_rank(const Dims& input_shape) {
  if (input_shape.size() > kFirstSpatialAxis) return {};
  return invalid("input shape is %s, but pooling needs batch, channels and a spatial axis",
                 Text(input_shape).c_str());
}

Status read_kernels(const Windowing& op, const Dims& input_shape, PoolAxes& axes) {
  RESPOOL_TRY(check_pooled_rank(input_shape));
  const std::size_t spatial = input_shape.size() - kFirstSpatialAxis;
  RESPOOL_TRY(check_spatial_count("kernel_shape", op.kernel_shape, input_shape));
  RESPOOL_TRY(check_attributes(op, spatial));
  const auto entry = [](const Dims& values, std::size_t i, std::int64_t absent) {
    return values.empty() ? absent : values[i];
  };
  for (std::size_t i = 0; i < spatial; ++i) {
    Windows& axis = axes[kFirstSpatialAxis + i];
    axis = {.in_length = input_shape[kFirstSpatialAxis + i],
            .kernel = op.kernel_shape[i],
            .stride = entry(op.strides, i, 1),
            .dilation = entry(op.dilations, i, 1),
            .pad_begin = entry(op.pads, i, 0),
            .pad_end = entry(op.pads, spatial + i, 0),
            .divisor_counts_padding = op.count_include_pad};
    if (axis.span() > kMostExtent) {
      return unsupported("kernel_shape %s with dilations %s spans more than the limit of 2^31 - 1",
                         Text(op.kernel_shape).c_str(), Text(op.dilations).c_str());
    }
  }
  for (std::size_t i = 0; i < kFirstSpatialAxis && !op.output_shape.empty(); ++i) {
    if (op.output_shape[i] != input_shape[i]) {
      return invalid("output_shape is %s, but must keep the batch and channels of input shape %s",
                     Text(op.output_shape).c_str(), Text(input_shape).c_str());
    }
  }
  return {};
}

Status read_windows(const Windowing& op, const Dims& input_shape, PoolAxes& axes) {
  RESPOOL_TRY(read_kernels(op, input_shape, axes));
  for (std::size_t i = kFirstSpatialAxis; i < input_shape.size(); ++i) {
    Windows& axis = axes[i];
    if (op.auto_pad == AutoPad::same_upper || op.auto_pad == AutoPad::same_lower) {
      pad_to_same_length(op.auto_pad, axis);
    } else {
      axis.out_length = count_windows(axis, op.ceil_mode && op.auto_pad == AutoPad::notset);
    }
    if (axis.out_length < 0) {
      return invalid("kernel_shape %s spans %s on axis %zu, but the padded input is only %s long",
                     Text(op.kernel_shape).c_str(), Text(axis.span()).c_str(), i,
                     Text(axis.in_length + axis.pad_begin + axis.pad_end).c_str());
    }
    if (!op.output_shape.empty()) {
      RESPOOL_TRY(adopt_host_length(op.output_shape, i, axis.out_length));
    }
    if (axis.out_length > kMostExtent) {
      return unsupported("pads %s makes axis %zu %s long, but the limit is 2^31 - 1",
                         Text(op.pads).c_str(), i, Text(axis.out_length).c_str());
    }
  }
  return {};
}

Status read_adaptive_windows(const Dims& output_size, const Dims& input_shape, PoolAxes& axes) {
  RESPOOL_TRY(check_pooled_rank(input_shape));
  RESPOOL_TRY(check_spatial_count("output_size", output_size, input_shape));
  RESPOOL_TRY(check_entries("output_size", output_size, 0));
  for (std::size_t i = kFirstSpatialAxis; i < input_shape.size(); ++i) {
    Windows& axis = axes[i];
    axis = {.in_length = input_shape[i], .out_length = output_size[i - kFirstSpatialAxis]};
    if (axis.out_length == 0) continue;
    const std::int64_t rest = axis.in_length % axis.out_length;
    axis.adaptive = rest != 0;
    axis.stride = axis.in_length / axis.out_length;
    axis.kernel = axis.stride + (rest == 0 ? 0 : axis.out_length % rest == 0 ? 1 : 2);
  }
  return {};
}

Status read_global_windows(const Dims& input_shape, PoolAxes& axes) {
  for (std::size_t i = kFirstSpatialAxis; i < input_shape.size(); ++i) {
    axes[i] = Windows::whole(input_shape[i]);
  }
  return check_pooled_rank(input_shape);
}

}  // namespace respool
