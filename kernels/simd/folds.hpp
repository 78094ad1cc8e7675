// The folds. An output is `finish(add(... add(start(x0, w0), x1, w1) ...), scale)` with its taps
// in table order, which is what makes every kernel and target give the same bits.
#pragma once

#include "kernels/simd/vector.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {

// Only float32 is fused, as in the scalar kernels.
template <class V>
HWY_INLINE V add_product(V sum, V value, V weight) {
  if constexpr (sizeof(hn::TFromV<V>) == 4) return hn::MulAdd(value, weight, sum);
  return hn::Add(sum, hn::Mul(value, weight));
}

// The sum of x * weight. `kRounds` says that a fold's order matters: such a fold adds in blocks of
// kSumBlock terms.
struct Weighted {
  static constexpr bool kRounds = true;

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

// The sum of x, times a scale that makes it a mean.
struct Sum {
  static constexpr bool kRounds = true;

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
    return x;
  }
  template <class V>
  HWY_INLINE V add(V sum, V x, float /*weight*/ = 1) const {
    return hn::Add(sum, x);
  }
  template <class V>
  static HWY_INLINE V finish(V sum, float scale) {
    return hn::Mul(sum, hn::Set(hn::DFromV<V>{}, scale));
  }
};

// The mean of 16-bit integers over two axes, in one loop. Its float32 lanes hold the bits of an
// int32 sum until both axes are folded. finish() then applies the scale of one axis, and round()
// that of the other.
struct RoundedMean : Sum {
  template <class V>
  static HWY_INLINE V combine(V a, V b) {
    const hn::RebindToSigned<hn::DFromV<V>> ints;
    return hn::BitCast(hn::DFromV<V>{}, hn::Add(hn::BitCast(ints, a), hn::BitCast(ints, b)));
  }
  template <class V>
  HWY_INLINE V add(V sum, V x, float /*weight*/ = 1) const {
    return combine(sum, x);
  }
  template <class V>
  static HWY_INLINE V finish(V sum, float scale) {
    const hn::RebindToSigned<hn::DFromV<V>> ints;
    return Sum::finish(hn::ConvertTo(hn::DFromV<V>{}, hn::BitCast(ints, sum)), scale);
  }
  // With divisors of up to 5 on each axis, the product misses the mean by under 1/128. Adding this
  // number rounds it to a multiple of 1/64. That restores a true tie, and makes none of any other
  // mean, which lies at least 1/50 from one. So the store rounds to the right integer.
  template <class V>
  static HWY_INLINE V round(V finished, V scale) {
    const V snap = hn::Set(hn::DFromV<V>{}, 0x3p16F);
    return hn::Sub(hn::MulAdd(finished, scale, snap), snap);
  }
};

template <class Fold>
inline constexpr bool kScalesAtEnd = std::is_same_v<Fold, RoundedMean>;

// How a mean over two axes ends each of them.
template <class Fold, class V>
HWY_INLINE V finish_first_axis(V sum, float scale) {
  return kScalesAtEnd<Fold> ? sum : Fold::finish(sum, scale);
}
template <class Fold, class V>
HWY_INLINE V finish_last_axis(V sum, float first_scale, V scale) {
  if constexpr (kScalesAtEnd<Fold>) return Fold::round(Fold::finish(sum, first_scale), scale);
  return hn::Mul(sum, scale);
}

// The greatest x. On x86, keeping a NaN takes more instructions than the plain maximum does.
template <bool kKeepsNaN>
struct Max {
  static constexpr bool kRounds = false;

  template <class D>
  static HWY_INLINE hn::Vec<D> identity(D d) {
    using Limits = std::numeric_limits<hn::TFromD<D>>;
    return hn::Set(d, Limits::has_infinity ? -Limits::infinity() : Limits::lowest());
  }
  template <class V>
  static HWY_INLINE V combine(V a, V b) {
    if constexpr (kKeepsNaN) {
#if HWY_ARCH_ARM_A64
      // Highway's Max is the form that drops a NaN.
      if constexpr (sizeof(hn::TFromV<V>) == 8) {
        return V(vmaxq_f64(a.raw, b.raw));
      } else {
        return V(vmaxq_f32(a.raw, b.raw));
      }
#elif HWY_ARCH_WASM
      if constexpr (sizeof(hn::TFromV<V>) == 8) {
        return V{wasm_f64x2_max(a.raw, b.raw)};
      } else {
        return V{wasm_f32x4_max(a.raw, b.raw)};
      }
#else
      // Adding gives a quiet NaN, which stays a NaN when it is rounded to a narrower type.
      return hn::IfThenElse(hn::IsEitherNaN(a, b), hn::Add(a, b), hn::Max(a, b));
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

// On x86, the maximum that keeps a NaN runs only on the tiles that hold one, so its kernels are
// compiled to be small rather than quick.
template <class Fold>
inline constexpr bool kIsRare = std::is_same_v<Fold, Max<true>> && !kTarget.max_keeps_nan;

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
