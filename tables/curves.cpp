#include "tables/curves.hpp"

#include <algorithm>
#include <array>
#include <numbers>

namespace respool {
namespace {

// sin(pi * x) for x within a half of zero, by its series. std::sin differs between platforms.
double sin_pi(double x) {
  static constexpr auto kTerms = [] {
    std::array<double, 11> terms{1};
    for (int k = 1; k < std::ssize(terms); ++k) terms[k] = -terms[k - 1] / (2 * k * (2 * k + 1));
    return terms;
  }();
  const double angle = std::numbers::pi * x;
  double sum = 0;
  for (std::size_t k = kTerms.size(); k-- > 0;) sum = sum * (angle * angle) + kTerms[k];
  return angle * sum;
}

double triangle(const Curve& curve, Distance distance) {
  return std::min(distance.short_of(1), curve.shape);
}

double cubic(const Curve& curve, Distance distance) {
  const double t = distance.value();
  const double to_one = distance.short_of(1);
  if (to_one >= 0) return to_one * (1 + t - (curve.shape + 2) * t * t);
  return -curve.shape * to_one * distance.short_of(2) * distance.short_of(2);
}

double lanczos_curve(const Curve& curve, Distance distance) {
  return lanczos(curve.radius, distance);
}

// An interval w inputs long overlaps each by a triangle that reaches (w + 1) / 2, cut off where
// one lies wholly inside the other.
Curve overlap(const Fraction& scale) {
  const Int128 both = Int128{scale.numerator} + scale.denominator;
  const auto shorter = static_cast<double>(std::min(scale.numerator, scale.denominator));
  return {1,
          triangle,
          2 * shorter / static_cast<double>(both),
          {both, 2 * Int128{scale.numerator}},
          true};
}

Curve plain_curve(const Resize& op, const Fraction& scale) {
  switch (op.mode) {
    case ResizeMode::linear:
      return {1, triangle};
    case ResizeMode::cubic:
      return {2, cubic, op.cubic_coeff_a};
    case ResizeMode::lanczos:
      return {static_cast<int>(op.lanczos_radius), lanczos_curve};
    case ResizeMode::area:
      return overlap(scale);
    case ResizeMode::nearest:
      break;
  }
  return {};
}

}  // namespace

double lanczos(int radius, Distance distance) {
  const double t = distance.value();
  if (t == 0) return 1;
  const double wave = sin_pi(distance.whole % 2 == 0 ? distance.rest : -distance.rest);
  const double window = sin_pi(std::min(t, distance.short_of(radius)) / radius);
  const double angle = std::numbers::pi * t;
  return wave / angle * (window * radius / angle);
}

double Curve::width() const {
  const Int128 inputs =
      (2 * widening.numerator * radius + widening.denominator - 1) / widening.denominator;
  return std::max(static_cast<double>(inputs), 1.0);
}

bool antialiases(const Resize& op) { return op.antialias || op.mode == ResizeMode::area; }

Curve curve_of(const Resize& op, const ResizeAxis& axis) {
  Curve curve = plain_curve(op, axis.scale);
  if (op.mode == ResizeMode::area) return curve;
  curve.excludes_outside = op.exclude_outside;
  if (antialiases(op) && axis.scale < Fraction{1, 1}) {
    curve.widening = {axis.scale.denominator, axis.scale.numerator};
  }
  return curve;
}

}  // namespace respool
