// Powers for Lp pooling.
#include <cmath>

#include "kernels/vector/wide.hpp"
// After highway.h.
#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

constexpr double kMostMultiplied = 16;
// Past float32's range either way, and within that of Exp.
constexpr double kMostLogarithm = 200;

// In float64, since a float32 logarithm of a large value has too few digits left.
auto raise_half(hn::Vec<Doubles> base, double exponent) {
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
  // Half the logarithm stays within Exp's range, and squaring then overflows as it should.
  const auto half = hn::Mul(hn::Log(d, base), hn::Set(d, exponent / 2));
  const auto root =
      hn::Exp(d, hn::Clamp(half, hn::Set(d, -2 * kMostLogarithm), hn::Set(d, 2 * kMostLogarithm)));
  return hn::IfThenElse(hn::And(hn::Gt(base, hn::Zero(d)), hn::IsFinite(base)), hn::Mul(root, root),
                        base);
}

hn::Vec<Floats> raise(hn::Vec<Floats> base, double exponent) {
  const Floats d;
  if (exponent <= kMostMultiplied && exponent == static_cast<int>(exponent)) {
    auto product = base;
    for (int i = 1; i < static_cast<int>(exponent); ++i) product = hn::Mul(product, base);
    return product;
  }
  const auto raised = hn::Combine(d, raise_half(hn::PromoteUpperTo(Doubles{}, base), exponent),
                                  raise_half(hn::PromoteLowerTo(Doubles{}, base), exponent));
  return hn::IfThenElse(hn::And(hn::Gt(base, hn::Zero(d)), hn::IsFinite(base)), raised, base);
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
