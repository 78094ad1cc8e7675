// Powers and roots for Lp pooling: base ^ exponent = exp(exponent * log(base)).
#include <cmath>

#include "kernels/pool/folds_simd.hpp"
// This must come after highway.h.
#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace respool::pool::RESPOOL_TARGET {
namespace {

// A whole exponent up to this is quicker by repeated multiplication.
constexpr double kMostMultiplied = 16;
// e to plus or minus this lies beyond float32's range, but within the range of Highway's Exp.
constexpr double kMostLogarithm = 200;

// `power(base)` for positive finite bases. The others are their own powers. They stay out of the
// logarithm, where a zero would raise the underflow flag and send its tile the slow way.
template <class D, class Power>
HWY_INLINE hn::Vec<D> where_ordinary(D d, hn::Vec<D> base, const Power& power) {
  const auto ordinary = hn::And(hn::Gt(base, hn::Zero(d)), hn::IsFinite(base));
  return hn::IfThenElse(ordinary, power(hn::IfThenElse(ordinary, base, hn::Set(d, 1))), base);
}

// Half a vector of float32 is computed in float64, since a float32 logarithm of a large value has
// too few digits left.
auto raise_to_float32(hn::Vec<Doubles> base, double exponent) {
  const Doubles d;
  const auto logarithm = hn::Mul(hn::Log(d, base), hn::Set(d, exponent));
  const auto bounded =
      hn::Clamp(logarithm, hn::Set(d, -kMostLogarithm), hn::Set(d, kMostLogarithm));
  return hn::DemoteTo(hn::Half<Floats>{}, hn::Exp(d, bounded));
}

}  // namespace

hn::Vec<Doubles> raise(hn::Vec<Doubles> base, double exponent) {
  const Doubles d;
  if (exponent == 1) return base;
  return where_ordinary(d, base, [&](hn::Vec<Doubles> x) RESPOOL_BODY {
    // Half the logarithm stays within Exp's range, and squaring then overflows as it should.
    const auto half = hn::Mul(hn::Log(d, x), hn::Set(d, exponent / 2));
    const auto root = hn::Exp(
        d, hn::Clamp(half, hn::Set(d, -2 * kMostLogarithm), hn::Set(d, 2 * kMostLogarithm)));
    return hn::Mul(root, root);
  });
}

hn::Vec<Floats> raise(hn::Vec<Floats> base, double exponent) {
  const Floats d;
  if (exponent <= kMostMultiplied && exponent == static_cast<int>(exponent)) {
    auto product = base;
    for (int i = 1; i < static_cast<int>(exponent); ++i) product = hn::Mul(product, base);
    return product;
  }
  return where_ordinary(d, base, [&](hn::Vec<Floats> x) RESPOOL_BODY {
    return hn::Combine(d, raise_to_float32(hn::PromoteUpperTo(Doubles{}, x), exponent),
                       raise_to_float32(hn::PromoteLowerTo(Doubles{}, x), exponent));
  });
}

}  // namespace respool::pool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
