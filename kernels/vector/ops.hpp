// The folds. An output is `finish(add(... add(start(x0, w0), x1, w1) ...), scale)` with its taps
// in table order, which is what makes every kernel and target give the same bits.
#pragma once

#include "kernels/vector/vector.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {

// For values that are not negative.
hn::Vec<Floats> raise(hn::Vec<Floats> base, double exponent);

struct Weigh {
  static constexpr bool kAdds = true;
  double power;

  template <class D>
  static HWY_INLINE hn::Vec<D> identity(D d) {
    return hn::Zero(d);
  }
  template <class V>
  HWY_INLINE V start(V x, float weight) const {
    return hn::Mul(x, hn::Set(hn::DFromV<V>{}, weight));
  }
  template <class V>
  HWY_INLINE V add(V sum, V x, float weight) const {
    return hn::MulAdd(x, hn::Set(hn::DFromV<V>{}, weight), sum);
  }
  template <class V>
  static HWY_INLINE V finish(V sum, float /*scale*/) {
    return sum;
  }
};

template <bool kPowers>
struct Sum {
  static constexpr bool kAdds = true;
  double power;

  template <class D>
  static HWY_INLINE hn::Vec<D> identity(D d) {
    return hn::Zero(d);
  }
  template <class V>
  static HWY_INLINE V combine(V a, V b) {
    return hn::Add(a, b);
  }
  template <class V>
  HWY_INLINE V start(V x, float /*weight*/ = 1) const {
    if constexpr (kPowers) return power == 2 ? hn::Mul(x, x) : raise(hn::Abs(x), power);
    return x;
  }
  template <class V>
  HWY_INLINE V add(V sum, V x, float /*weight*/ = 1) const {
    return hn::Add(sum, start(x));
  }
  template <class V>
  static HWY_INLINE V finish(V sum, float scale) {
    return hn::Mul(sum, hn::Set(hn::DFromV<V>{}, scale));
  }
};

template <bool kKeepsNaN>
struct Max {
  static constexpr bool kAdds = false;
  double power;

  template <class D>
  static HWY_INLINE hn::Vec<D> identity(D d) {
    using Limits = std::numeric_limits<hn::TFromD<D>>;
    return hn::Set(d, Limits::has_infinity ? -Limits::infinity() : Limits::lowest());
  }
  template <class V>
  static HWY_INLINE V combine(V a, V b) {
    if constexpr (kKeepsNaN) {
#if HWY_ARCH_ARM_A64
      return V(vmaxq_f32(a.raw, b.raw));  // Highway's Max is the form that drops a NaN.
#else
      return hn::Or(hn::Max(a, b), hn::VecFromMask(hn::DFromV<V>{}, hn::IsEitherNaN(a, b)));
#endif
    } else {
      return hn::Max(a, b);
    }
  }
  template <class V>
  HWY_INLINE V start(V x, float /*weight*/ = 1) const {
    return x;
  }
  template <class V>
  HWY_INLINE V add(V best, V x, float /*weight*/ = 1) const {
    return combine(best, x);
  }
  template <class V>
  static HWY_INLINE V finish(V best, float /*scale*/) {
    return best;
  }
};

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
