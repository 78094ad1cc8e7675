// A Curve weighs an input by its distance from an output. Each mode but nearest has one.
#pragma once

#include "respool/operators.hpp"
#include "tables/fraction.hpp"
#include "tables/resize_axes.hpp"

namespace respool {

// The nearest whole number and what is left. Curves cross zero at whole distances, and this form
// keeps its precision there.
struct Distance {
  int whole = 0;
  double rest = 0;

  [[nodiscard]] double value() const { return whole + rest; }
  [[nodiscard]] double short_of(int limit) const { return (limit - whole) - rest; }
};

struct Curve {
  int radius = 0;
  // For a distance below the radius. The weights are normalised afterwards.
  double (*weigh)(const Curve& curve, Distance distance) = nullptr;
  // The cubic's coefficient, or the height at which a triangle is cut off.
  double shape = 1;
  // How many inputs make one unit of distance.
  WideFraction widening{1, 1};
  bool excludes_outside = false;

  [[nodiscard]] bool is_widened() const { return widening.numerator != widening.denominator; }
  // How many inputs one output may weigh, counting those outside the axis.
  [[nodiscard]] double width() const;
};

// sinc(d) * sinc(d / radius), for a distance below the radius.
double lanczos(int radius, Distance distance);

// The axis has a scale above zero.
Curve curve_of(const Resize& op, const ResizeAxis& axis);

// Whether an output that covers many inputs weighs them all.
bool antialiases(const Resize& op);

}  // namespace respool
