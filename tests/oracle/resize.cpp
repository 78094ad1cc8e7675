// Applies each axis's windows to the data, and states how exact the result must be.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <span>
#include <utility>

#include "tests/oracle/resize_libraries.hpp"

namespace respool::oracle {
namespace {

constexpr std::int64_t kOutside = -1;

// For each output, the flat position of the first input that it reads.
std::vector<std::int64_t> first_sources(const Dims& shape, const std::vector<Windows>& windows) {
  std::vector<std::int64_t> sources{0};
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    std::vector<std::int64_t> longer;
    for (const std::int64_t source : sources) {
      for (const std::vector<Tap>& window : windows[axis]) {
        const bool outside = source == kOutside || window.empty();
        longer.push_back(outside ? kOutside : source * shape[axis] + window[0].position);
      }
    }
    sources = std::move(longer);
  }
  return sources;
}

double extrapolation(const Resize& op, DataType type) {
  const double value = op.extrapolation_value;
  if (type == DataType::boolean && value != 0 && value != 1) throw Undecided("a vague boolean");
  if (is_integer(type)) {
    if (std::isnan(value)) throw Undecided("an integer has no NaN");
  } else if (!std::isfinite(value)) {
    return value;
  }
  return std::clamp(value, lowest(type), highest(type));
}

Tensor gather(const Resize& op, const Tensor& input, const Dims& shape,
              const std::vector<std::int64_t>& sources) {
  Tensor output(input.type, shape);
  for (std::int64_t i = 0; i < std::ssize(sources); ++i) {
    if (sources[i] == kOutside) {
      output.set(i, extrapolation(op, input.type));
    } else {
      std::memcpy(output.at(i), input.at(sources[i]), input.width);
    }
  }
  return output;
}

// The order of the axes does not change a real result; shrinking first keeps it quick.
void interpolate(Dims shape, const std::vector<Windows>& windows, std::vector<double>& values) {
  for (const bool shrinking : {true, false}) {
    const Dims before = shape;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      const std::int64_t m = std::ssize(windows[axis]);
      if (shrinking ? m <= before[axis] : m > before[axis]) {
        sum_along(axis, windows[axis], shape, values);
      }
    }
  }
}

double channel_entry(std::span<const float> entries, std::int64_t channel, double absent) {
  if (entries.empty()) return absent;
  return entries[entries.size() == 1 ? 0 : channel];
}

AxisView channel_view(const Resize& op, const Dims& shape) {
  if (op.channel_scale.size() <= 1 && op.channel_bias.size() <= 1) return {1, 1, count(shape)};
  const std::int64_t rank = std::ssize(shape);
  require(op.channel_axis >= -rank && op.channel_axis < rank, "channel_axis is in range");
  const AxisView view = seen_from((op.channel_axis + rank) % rank, shape);
  for (const std::span<const float> entries : {op.channel_scale, op.channel_bias}) {
    require(entries.size() <= 1 || std::ssize(entries) == view.length, "an entry per channel");
  }
  return view;
}

// The error is held to the scaled magnitude, so that a small scale does not excuse a rough sum.
void scale_and_bias(const Resize& op, DataType input_type, double& largest, Answer& result) {
  const AxisView view = channel_view(op, result.shape);
  const double unscaled = std::exchange(largest, 0);
  for (std::int64_t i = 0; i < std::ssize(result.values); ++i) {
    const std::int64_t channel = i / view.inner % view.length;
    const double scale = channel_entry(op.channel_scale, channel, 1);
    const double bias = channel_entry(op.channel_bias, channel, 0);
    double& value = result.values[i];
    if (std::isfinite(value)) value = std::clamp(value, lowest(input_type), highest(input_type));
    value = value * scale + bias;
    largest = std::max(largest, unscaled * std::abs(scale) + std::abs(bias));
  }
}

double slack(DataType type, double largest) {
  if (is_float(type)) return relative_error(type) * largest;
  // Rounding adds at most a half, which makes "less than 0.6".
  return size_of(type) <= 2 ? 0.1 - 1e-9 : 1e-12 * largest;
}

}  // namespace

void check_decided(const Resize& op, const Dims& input_shape) {
  if (count(resize_shape(op, input_shape)) == 0) return;
  for (const ResizeAxis& axis : resize_axes(op, input_shape)) resize_windows(op, axis);
}

Answer resize(const Resize& op, const Tensor& input, DataType output_type) {
  Answer result;
  std::vector<Windows> windows;
  const std::vector<ResizeAxis> axes = resize_axes(op, input.shape);
  for (const ResizeAxis& axis : axes) {
    windows.push_back(resize_windows(op, axis));
    result.shape.push_back(std::ssize(windows.back()));
  }
  const std::vector<std::int64_t> sources = first_sources(input.shape, windows);
  const bool scaled = !op.channel_scale.empty() || !op.channel_bias.empty();
  const bool fused = output_type != input.type || scaled;
  if (op.mode == ResizeMode::nearest && !fused) {
    result.bits = gather(op, input, result.shape, sources);
    return result;
  }
  const bool quantises = scaled && is_integer(output_type) && size_of(output_type) == 1;
  require(!fused || quantises || is_float(output_type), "a fused resize writes floats or bytes");
  if (!is_float(input.type) && !is_integer(input.type)) throw Undecided("not a real type");

  result.values = input.values();
  double largest = magnitude(result.values);
  // A library's bytes are whole numbers, so the slack lets no other level pass.
  if (auto bytes = library_bytes(op, axes, input)) {
    result.values = *std::move(bytes);
  } else {
    interpolate(input.shape, windows, result.values);
  }
  for (std::size_t i = 0; i < sources.size(); ++i) {
    if (sources[i] == kOutside) result.values[i] = extrapolation(op, input.type);
  }
  largest = std::max(largest, magnitude(result.values));
  if (fused) scale_and_bias(op, input.type, largest, result);
  result.slack = slack(output_type, largest);
  if (!quantises) return result;
  // The scale magnifies what a float or a wide integer loses on the way.
  if (is_float(input.type) || size_of(input.type) > 2) {
    const DataType lanes = is_float(input.type) ? input.type : DataType::float64;
    result.slack = std::max(result.slack, relative_error(lanes) * largest);
  }
  for (double& value : result.values) value = std::isnan(value) ? 0 : value;
  return result;
}

}  // namespace respool::oracle
