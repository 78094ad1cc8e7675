// Exact rational numbers, and the two ways to read a float32 as one.
#pragma once

#include <cstdint>

#include "tables/portable.hpp"

namespace respool {

// Not necessarily in lowest terms. The denominator is positive.
struct Fraction {
  std::int64_t numerator = 0;
  std::int64_t denominator = 1;

  [[nodiscard]] bool is_one() const { return numerator == denominator; }

  friend bool operator==(const Fraction& a, const Fraction& b) { return !(a < b) && !(b < a); }
  friend bool operator<(const Fraction& a, const Fraction& b) {
    return Int128{a.numerator} * b.denominator < Int128{b.numerator} * a.denominator;
  }
};

struct WideFraction {
  Int128 numerator;
  Int128 denominator;
};

// The magnitudes that the functions below accept.
inline constexpr float kSmallestFraction = 0x1p-38F;
inline constexpr float kLargestFraction = 0x1p62F;

Fraction exact_fraction(float value);

// The fraction with the smallest denominator that rounds to `value`.
Fraction simplest_fraction(float value);

// Rounds towards minus infinity. The divisor is positive.
template <class Integer>
constexpr Integer floor_div(Integer dividend, Integer divisor) {
  return dividend / divisor - (dividend % divisor < 0 ? 1 : 0);
}

}  // namespace respool
