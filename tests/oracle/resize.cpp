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

// Of output `i`.
double extrapolation(const Resize& op, const AxisView& view, std::int64_t i, DataType type) {
  const double value = extrapolation_of(op, i / view.inner % view.length);
  if (type == DataType::boolean && value != 0 && value != 1) throw Undecided("a vague boolean");
  if (is_integer(type)) {
    if (std::isnan(value)) throw Undecided("an integer has no NaN");
  } else if (!std::isfinite(value)) {
    return value;
  }
  return std::clamp(value, lowest(type), highest(type));
}

Tensor gather(const Resize& op, const AxisView& view, const Tensor& input, const Dims& shape,
              const std::vector<std::int64_t>& sources) {
  Tensor output(input.type, shape);
  for (std::int64_t i = 0; i < std::ssize(sources); ++i) {
    if (sources[i] == kOutside) {
      output.set(i, extrapolation(op, view, i, input.type));
    } else {
      std::memcpy(output.at(i), input.at(sources[i]), input.width);
    }
  }
  return output;
}

// The error is held to the scaled magnitude, so that a small scale does not excuse a rough sum.
void scale_and_bias(const Resize& op, const AxisView& view, DataType input_type, double& largest,
                    Answer& result) {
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

std::vector<Windows> all_windows(const Resize& op, const std::vector<ResizeAxis>& axes,
                                 const Layout& input) {
  std::vector<Windows> windows;
  windows.reserve(axes.size());
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    windows.push_back(follows_library(op) ? LibraryCall(op, axes, input).windows(axis)
                                          : resize_windows(op, axes[axis]));
  }
  return windows;
}

}  // namespace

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

AxisView channel_view(const Resize& op, const std::vector<ResizeAxis>& axes, const Dims& shape) {
  const auto lists = {op.channel_scale.size(), op.channel_bias.size(),
                      op.extrapolation_values.size()};
  if (std::max(lists) <= 1) return {1, 1, count(shape)};
  const std::int64_t rank = std::ssize(shape);
  const std::int64_t axis = op.channel_axis.value_or(1);
  require(axis >= -rank && axis < rank, "channel_axis is in range");
  if (!op.channel_axis) {
    const std::vector<std::size_t> named = named_axes(op, rank);
    require(axes[1].copied() && axes[1].keeps_length() &&
                (named.size() == axes.size() || std::count(named.begin(), named.end(), 1) == 0),
            "the default channel_axis is not resized");
  }
  const AxisView view = seen_from((axis + rank) % rank, shape);
  for (const std::size_t entries : lists) {
    require(entries <= 1 || std::cmp_equal(entries, view.length), "an entry per channel");
  }
  return view;
}

double extrapolation_of(const Resize& op, std::int64_t channel) {
  const std::span<const double> values = op.extrapolation_values;
  if (values.empty()) return op.extrapolation_value;
  require(op.extrapolation_value == 0, "one extrapolation value, or a list");
  return values[values.size() == 1 ? 0 : channel];
}

RealResize real_resize(const Resize& op, const Tensor& input) {
  RealResize result{.shape = resize_shape(op, input.shape), .values = input.values()};
  const std::vector<Windows> windows =
      all_windows(op, resize_axes(op, input.shape), {input.type, input.shape});
  interpolate(input.shape, windows, result.values);
  for (const std::int64_t source : first_sources(input.shape, windows)) {
    result.outside.push_back(source == kOutside);
  }
  return result;
}

void check_decided(const Resize& op, const Layout& input) {
  const Dims shape = resize_shape(op, input.shape);
  const std::vector<ResizeAxis> axes = resize_axes(op, input.shape);
  channel_view(op, axes, shape);
  if (count(shape) > 0) all_windows(op, axes, input);
}

Answer resize(const Resize& op, const Tensor& input, const Dims& strides, DataType output_type) {
  Answer result;
  const Layout layout{input.type, input.shape, strides};
  const std::vector<ResizeAxis> axes = resize_axes(op, input.shape);
  const std::vector<Windows> windows = all_windows(op, axes, layout);
  for (const Windows& each : windows) result.shape.push_back(std::ssize(each));
  const std::vector<std::int64_t> sources = first_sources(input.shape, windows);
  const AxisView view = channel_view(op, axes, result.shape);
  const bool scaled = !op.channel_scale.empty() || !op.channel_bias.empty();
  const bool fused = output_type != input.type || scaled;
  if (op.mode == ResizeMode::nearest && !fused) {
    result.bits = gather(op, view, input, result.shape, sources);
    return result;
  }
  const bool quantises = scaled && is_integer(output_type) && size_of(output_type) == 1;
  require(!fused || quantises || is_float(output_type), "a fused resize writes floats or bytes");
  if (!is_float(input.type) && !is_integer(input.type)) throw Undecided("not a real type");

  result.values = input.values();
  double largest = magnitude(result.values);
  // A library's bytes are whole numbers, so the slack lets no other level pass.
  if (auto bytes =
          follows_library(op) ? LibraryCall(op, axes, layout).values(input) : std::nullopt) {
    result.values = *std::move(bytes);
  } else {
    interpolate(input.shape, windows, result.values);
  }
  for (std::int64_t i = 0; i < std::ssize(sources); ++i) {
    if (sources[i] == kOutside) result.values[i] = extrapolation(op, view, i, input.type);
  }
  largest = std::max(largest, magnitude(result.values));
  if (fused) scale_and_bias(op, view, input.type, largest, result);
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
