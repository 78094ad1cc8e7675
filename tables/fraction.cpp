#include "tables/fraction.hpp"

#include <cmath>

namespace respool {
namespace {

constexpr int kSignificandBits = 24;

// Follows the continued fractions of the two positive bounds until they part.
Fraction simplest_between(WideFraction low, WideFraction high) {
  WideFraction older{0, 1};
  WideFraction newer{1, 0};
  const auto append = [&](Int128 term) {
    const WideFraction next{term * newer.numerator + older.numerator,
                            term * newer.denominator + older.denominator};
    older = newer;
    newer = next;
  };
  while (true) {
    const Int128 whole = low.numerator / low.denominator;
    const Int128 low_rest = low.numerator - whole * low.denominator;
    const Int128 high_rest = high.numerator - whole * high.denominator;
    if (low_rest == 0 || high_rest >= high.denominator) {
      append(low_rest == 0 ? whole : whole + 1);
      return {static_cast<std::int64_t>(newer.numerator),
              static_cast<std::int64_t>(newer.denominator)};
    }
    append(whole);
    const WideFraction next_low{high.denominator, high_rest};
    high = {low.denominator, low_rest};
    low = next_low;
  }
}

bool is_whole(float value) { return value == std::trunc(value); }

}  // namespace

Fraction exact_fraction(float value) {
  if (is_whole(value)) return {static_cast<std::int64_t>(value), 1};
  int exponent = 0;
  const float significand = std::frexp(value, &exponent);
  return {static_cast<std::int64_t>(std::ldexp(significand, kSignificandBits)),
          std::int64_t{1} << (kSignificandBits - exponent)};
}

Fraction simplest_fraction(float value) {
  if (is_whole(value)) return exact_fraction(value);
  const Fraction exact = exact_fraction(std::fabs(value));
  // In quarters of the last place, since the gap below a power of two is half the usual one.
  const Int128 centre = Int128{exact.numerator} * 4;
  const Int128 denominator = Int128{exact.denominator} * 4;
  const int below = exact.numerator == (1 << (kSignificandBits - 1)) ? 1 : 2;
  Fraction simplest = simplest_between({centre - below, denominator}, {centre + 2, denominator});
  if (value < 0) simplest.numerator = -simplest.numerator;
  return simplest;
}

}  // namespace respool
