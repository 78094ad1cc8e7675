#include "tests/oracle/rational.hpp"

#include <cmath>
#include <utility>

#include "tests/oracle/oracle.hpp"

namespace respool::oracle {
namespace {

using Int = Rational::Int;

Int gcd(Int a, Int b) {
  while (b != 0) a = std::exchange(b, a % b);
  return a < 0 ? -a : a;
}

// Keeps two bits spare, so that the sum of two products still fits.
Int times(Int a, Int b) {
  if (std::abs(static_cast<double>(a) * static_cast<double>(b)) > 0x1p125) {
    throw Undecided("a fraction outgrew 128 bits");
  }
  return a * b;
}

// For 0 <= low < high: one term of the continued fraction at a time, until an integer fits.
Rational simplest_between(const Rational& low, const Rational& high) {
  const Rational whole = low.floor();
  if (whole + 1 < high) return whole + 1;
  if (low == whole) return whole + Rational(1, (1 / (high - whole)).floor() + 1);
  return whole + 1 / simplest_between(1 / (high - whole), 1 / (low - whole));
}

}  // namespace

Rational::Rational(Int top, Int bottom) : top_(top), bottom_(bottom) {
  if (bottom == 1) return;
  if (bottom == 0) throw Undecided("a formula divides by zero");
  const Int common = bottom < 0 ? -gcd(top, bottom) : gcd(top, bottom);
  top_ /= common;
  bottom_ /= common;
}

Rational Rational::exactly(double value) {
  if (std::abs(value) > 0x1p100) throw Undecided("a float outgrew 128 bits");
  Int bottom = 1;
  while (value != std::floor(value)) {
    value *= 2;
    bottom = times(bottom, 2);
  }
  return {static_cast<Int>(value), bottom};
}

Rational Rational::simplest(float value) {
  if (value == std::floor(value)) return exactly(value);
  if (value < 0) return -simplest(-value);
  const double below = std::nextafter(value, 0.0F);
  const double above = std::nextafter(value, 2 * value);
  return simplest_between(exactly((below + value) / 2), exactly((above + value) / 2));
}

Int Rational::floor() const { return top_ / bottom_ - (top_ % bottom_ < 0 ? 1 : 0); }

double Rational::to_double() const {
  return static_cast<double>(top_) / static_cast<double>(bottom_);
}

Rational operator+(const Rational& a, const Rational& b) {
  const Int common = gcd(a.bottom_, b.bottom_);
  return {times(a.top_, b.bottom_ / common) + times(b.top_, a.bottom_ / common),
          times(a.bottom_, b.bottom_ / common)};
}

Rational operator*(const Rational& a, const Rational& b) {
  return {times(a.top_, b.top_), times(a.bottom_, b.bottom_)};
}

}  // namespace respool::oracle
