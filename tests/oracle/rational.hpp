// Exact fractions in lowest terms. Arithmetic that leaves 128 bits throws Undecided.
#pragma once

#include <cstdint>

namespace respool::oracle {

class Rational {
 public:
  using Int = __int128_t;

  Rational(Int top = 0, Int bottom = 1);

  // The binary value of a finite float.
  static Rational exactly(double value);
  // The fraction with the smallest denominator that rounds to `value`.
  static Rational simplest(float value);

  [[nodiscard]] Int floor() const;
  [[nodiscard]] Int ceil() const { return -(-*this).floor(); }
  [[nodiscard]] double to_double() const;

  Rational operator-() const { return {-top_, bottom_}; }
  friend Rational operator+(const Rational& a, const Rational& b);
  friend Rational operator-(const Rational& a, const Rational& b) { return a + -b; }
  friend Rational operator*(const Rational& a, const Rational& b);
  friend Rational operator/(const Rational& a, const Rational& b) {
    return a * Rational(b.bottom_, b.top_);
  }
  friend bool operator==(const Rational& a, const Rational& b) = default;
  friend bool operator<(const Rational& a, const Rational& b) { return (a - b).top_ < 0; }

 private:
  Int top_;
  Int bottom_;
};

}  // namespace respool::oracle
