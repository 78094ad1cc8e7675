// From an output position to its source coordinate, and from there to weighted samples.
#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "tests/oracle/resize_axis.hpp"

namespace respool::oracle {
namespace {

Rational source_coordinate(const Resize& op, const ResizeAxis& axis, std::int64_t j) {
  const auto& [n, m, s, start, end, box, origin, crop, factor] = axis;
  const Rational half(1, 2);
  switch (op.coordinate_transformation_mode) {
    case CoordinateMode::half_pixel:
      return origin + (j + half) / s - half;
    case CoordinateMode::half_pixel_symmetric:
      return Rational(n - 1, 2) + (j - Rational(m - 1, 2)) / s;
    case CoordinateMode::pytorch_half_pixel:
      return m == 1 ? 0 : (j + half) / s - half;
    case CoordinateMode::asymmetric:
      return j / s;
    case CoordinateMode::tf_half_pixel_for_nn:
      return (j + half) / s;
    case CoordinateMode::align_corners:
      if (m == 1) return 0;
      return Rational(j) * (n - 1) / (op.convention == Convention::onnx ? n * s - 1 : m - 1);
    case CoordinateMode::tf_crop_and_resize:
      return (n - 1) * (m == 1 ? (start + end) / 2 : start + j * (end - start) / (m - 1));
  }
  throw Invalid("coordinate_transformation_mode is in its enum");
}

Rational::Int nearest(NearestMode mode, const Rational& x, const Rational& s) {
  switch (mode) {
    case NearestMode::round_prefer_floor:
      return (x - Rational(1, 2)).ceil();
    case NearestMode::round_prefer_ceil:
      return (x + Rational(1, 2)).floor();
    case NearestMode::floor:
      return x.floor();
    case NearestMode::ceil:
      return x.ceil();
    case NearestMode::legacy:
      return s < 1 ? x.ceil() : x.floor();
  }
  throw Invalid("nearest_mode is in its enum");
}

std::int64_t clamped(Rational::Int position, std::int64_t n) {
  return static_cast<std::int64_t>(std::clamp<Rational::Int>(position, 0, n - 1));
}

// The triangle, Lanczos, or Keys' cubic in factors, so that its roots give exact zeros.
double filter(const Resize& op, const Rational& offset) {
  const Rational distance = offset < 0 ? -offset : offset;
  const double to_one = (1 - distance).to_double();
  if (op.mode == ResizeMode::linear) return std::max(to_one, 0.0);
  if (op.mode == ResizeMode::lanczos) {
    if (distance == distance.floor()) return distance == 0 ? 1 : 0;
    return lanczos(distance.to_double(), static_cast<double>(op.lanczos_radius));
  }
  const double a = op.cubic_coeff_a;
  const double d = distance.to_double();
  if (to_one >= 0) return to_one * (1 + d - (a + 2) * d * d);
  const double to_two = std::max((2 - distance).to_double(), 0.0);
  return -a * to_one * to_two * to_two;
}

// A sum that knows when it has cancelled to nothing but rounding error.
struct Sum {
  void add(double term) {
    value += term;
    gross += std::abs(term);
  }
  [[nodiscard]] bool is_zero() const { return std::abs(value) <= 1e-14 * gross; }

  double value = 0;
  double gross = 0;
};

std::vector<Tap> filtered(const Resize& op, const ResizeAxis& axis, const Rational& x) {
  const Rational squeeze = op.antialias && axis.s < 1 ? axis.s : 1;
  const std::int64_t radius = op.mode == ResizeMode::lanczos ? op.lanczos_radius
                              : op.mode == ResizeMode::cubic ? 2
                                                             : 1;
  const Rational reach = radius / squeeze;
  if (1000000 < reach) throw Undecided("a filter is too wide to walk");
  std::map<std::int64_t, Sum> weights;
  Sum total;
  for (Rational::Int i = (x - reach).ceil(), last = (x + reach).floor(); i <= last; ++i) {
    if (op.exclude_outside && clamped(i, axis.n) != i) continue;
    const double weight = filter(op, (i - x) * squeeze);
    weights[clamped(i, axis.n)].add(weight);
    total.add(weight);
  }
  if (!(total.gross < 4 * std::abs(total.value))) throw Undecided("the weights nearly cancel");
  std::vector<Tap> taps;
  for (const auto& [position, weight] : weights) {
    if (!weight.is_zero()) taps.push_back({position, weight.value / total.value});
  }
  return taps;
}

std::vector<Tap> overlaps(const ResizeAxis& axis, std::int64_t j) {
  const Rational begin = axis.origin + j / axis.s;
  const Rational end = std::min<Rational>(axis.origin + (j + 1) / axis.s, axis.n);
  if (!(begin < end)) return {{axis.n - 1, 1}};
  if (1000000 < end - begin) throw Undecided("an area is too wide to walk");
  std::vector<Tap> taps;
  for (Rational::Int i = begin.floor(); i < end.ceil(); ++i) {
    const Rational overlap = std::min<Rational>(end, i + 1) - std::max<Rational>(begin, i);
    taps.push_back({static_cast<std::int64_t>(i), (overlap / (end - begin)).to_double()});
  }
  return taps;
}

std::vector<Tap> window(const Resize& op, const ResizeAxis& axis, std::int64_t j) {
  if (axis.copied()) return {{clamped(axis.origin.floor() + j, axis.n), 1}};
  if (op.mode == ResizeMode::area) return overlaps(axis, j);
  const Rational x = source_coordinate(op, axis, j);
  const bool has_roi = op.coordinate_transformation_mode == CoordinateMode::tf_crop_and_resize;
  if (has_roi && (x < 0 || axis.n - 1 < x)) return {};
  if (op.mode != ResizeMode::nearest) return filtered(op, axis, x);
  return {{clamped(nearest(op.nearest_mode, x, axis.s), axis.n), 1}};
}

}  // namespace

double lanczos(double distance, double radius) {
  const auto sinc = [](double x) {
    return x == 0 ? 1 : std::sin(std::numbers::pi * x) / (std::numbers::pi * x);
  };
  return distance < radius ? sinc(distance) * sinc(distance / radius) : 0;
}

Windows cropped_windows(const ResizeAxis& axis,
                        const std::function<std::vector<Tap>(std::int64_t)>& window) {
  Windows windows;
  for (std::int64_t j = axis.crop[0]; j < axis.crop[1]; ++j) {
    windows.push_back(0 <= j && j < axis.m ? window(j) : std::vector<Tap>{});
  }
  return windows;
}

Windows resize_windows(const Resize& op, const ResizeAxis& axis) {
  if (axis.copied() && !axis.box && axis.m != axis.n)
    throw Undecided("output_shape changes a copied axis");
  return cropped_windows(axis, [&](std::int64_t j) { return window(op, axis, j); });
}

}  // namespace respool::oracle
