// What a resize does to one axis: its length, and the samples behind each output.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "tests/oracle/families.hpp"
#include "tests/oracle/rational.hpp"

namespace respool::oracle {

struct ResizeAxis {
  std::int64_t n = 0;
  std::int64_t m = 0;
  Rational s = 1;
  // The roi.
  Rational start = 0;
  Rational end = 1;
  // The box as it was given, if it is less than the axis, and its exact start.
  std::optional<std::array<float, 2>> box{};
  Rational origin = 0;
  std::array<std::int64_t, 2> crop{};
  // The scale as a library is given it, or zero.
  double factor = 0;

  // How many inputs a box of whole pixels holds.
  [[nodiscard]] std::int64_t sliced() const {
    return box ? static_cast<std::int64_t>((*box)[1]) - static_cast<std::int64_t>((*box)[0]) : n;
  }
  [[nodiscard]] bool keeps_length() const { return box ? s == 1 : m == n; }
  [[nodiscard]] double factor_or_ratio() const {
    return factor > 0 ? factor : static_cast<double>(m) / static_cast<double>(sliced());
  }
  [[nodiscard]] bool copied() const {
    return s == 1 && start == 0 && end == 1 && origin == origin.floor();
  }
};

std::vector<ResizeAxis> resize_axes(const Resize& op, const Dims& input_shape);

// The axes that `axes` names, or all.
std::vector<std::size_t> named_axes(const Resize& op, std::int64_t rank);

// One for each position of the crop. Those outside the roi or the resized axis are empty.
Windows resize_windows(const Resize& op, const ResizeAxis& axis);

// The same from `window(j)`, which is asked only for positions of the resized axis.
Windows cropped_windows(const ResizeAxis& axis,
                        const std::function<std::vector<Tap>(std::int64_t)>& window);

// A resize's results in real numbers, before any saturation, extrapolation or scale.
struct RealResize {
  Dims shape{};
  std::vector<double> values{};
  std::vector<bool> outside{};
};
RealResize real_resize(const Resize& op, const Tensor& input);

// The output, seen from the axis along which the lists for each channel count.
AxisView channel_view(const Resize& op, const std::vector<ResizeAxis>& axes, const Dims& shape);

// As it was given, before any saturation.
double extrapolation_of(const Resize& op, std::int64_t channel);

// The axis that argmax reduces.
std::size_t class_axis(const Resize& op, const std::vector<ResizeAxis>& axes);

// sinc(d) * sinc(d / radius), without its exact zeros.
double lanczos(double distance, double radius);

}  // namespace respool::oracle
