// The folds. An output is `finish(add(... add(start(x0, w0), x1, w1) ...), scale)` with its taps
// in table order, which is what makes every kernel and target give the same bits.
#pragma once

#include "kernels/params/pooling.hpp"
#include "kernels/vector/vector.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {

// For values that are not negative.
hn::Vec<Floats> raise(hn::Vec<Floats> base, double exponent);
hn::Vec<Doubles> raise(hn::Vec<Doubles> base, double exponent);

// The even or the odd lanes of two vectors, to be combined lane by lane and then put in_order().
// AVX2 leaves its slow permute across blocks to the end, so that only one is needed.
template <bool kOdd, class D>
HWY_INLINE hn::Vec<D> every_other(D d, hn::Vec<D> low, hn::Vec<D> high) {
#if HWY_TARGET == HWY_AVX2
  if constexpr (std::is_same_v<D, Floats>) {
    return {_mm256_shuffle_ps(low.raw, high.raw, kOdd ? 0xDD : 0x88)};
  }
#endif
  return kOdd ? hn::ConcatOdd(d, high, low) : hn::ConcatEven(d, high, low);
}

template <class V>
HWY_INLINE V in_order(V v) {
#if HWY_TARGET == HWY_AVX2
  if constexpr (std::is_same_v<V, hn::Vec<Floats>>) {
    return {_mm256_castpd_ps(_mm256_permute4x64_pd(_mm256_castps_pd(v.raw), 0xD8))};
  }
#endif
  return v;
}

// Where `value` is greater, or alone is a NaN.
template <class V>
HWY_INLINE auto beats(V value, V best) {
  return hn::AndNot(hn::Le(value, best), hn::Eq(best, best));
}

// Replaces the maximum so far by what beats it, and its position likewise. Positions travel as the
// bits of values, so that they share their loads and selects. With `kBreaksTies`, the lower of two
// wins a tie, and a negative one loses it.
template <bool kBreaksTies = false, class V>
HWY_INLINE void challenge(V& best, V& where, V value, V position) {
  auto wins = beats(value, best);
  if constexpr (kBreaksTies) {
    const hn::RebindToUnsigned<hn::DFromV<V>> bits;
    const auto lower = hn::Lt(hn::BitCast(bits, position), hn::BitCast(bits, where));
    wins = hn::Or(wins, hn::AndNot(beats(best, value), hn::RebindMask(hn::DFromV<V>{}, lower)));
  }
  best = hn::IfThenElse(wins, value, best);
  where = hn::IfThenElse(wins, position, where);
}

// `position` in each lane, as the bits of a value.
template <class D>
HWY_INLINE hn::Vec<D> as_positions(D d, std::int64_t position) {
  const hn::RebindToSigned<D> ints;
  return hn::BitCast(d, hn::Set(ints, static_cast<hn::TFromD<decltype(ints)>>(position)));
}

template <class D>
HWY_INLINE hn::Vec<D> no_positions(D d) {
  return as_positions(d, std::numeric_limits<hn::TFromD<hn::RebindToSigned<D>>>::lowest());
}

template <class V>
HWY_INLINE V add_positions(V a, V b) {
  const hn::RebindToSigned<hn::DFromV<V>> ints;
  return hn::BitCast(hn::DFromV<V>{}, hn::Add(hn::BitCast(ints, a), hn::BitCast(ints, b)));
}

// Only float32 is fused, as in the scalar kernels.
template <class V>
HWY_INLINE V add_product(V sum, V value, V weight) {
  if constexpr (sizeof(hn::TFromV<V>) == 4) return hn::MulAdd(value, weight, sum);
  return hn::Add(sum, hn::Mul(value, weight));
}

// A fold that `kRounds` adds in blocks of kSumBlock terms, and takes a scale.
struct Weighted {
  static constexpr bool kRounds = true;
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
  static constexpr bool kRounds = true;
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

// In integer lanes.
struct ExactSum {
  static constexpr bool kRounds = false;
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
  static HWY_INLINE V start(V x, float /*weight*/ = 1) {
    return x;
  }
  template <class V>
  static HWY_INLINE V add(V sum, V x, float /*weight*/ = 1) {
    return hn::Add(sum, x);
  }
  template <class V>
  static HWY_INLINE V finish(V sum, float /*scale*/) {
    return sum;
  }
};

template <bool kKeepsNaN>
struct Max {
  static constexpr bool kRounds = false;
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
      // A sum is a NaN that still rounds to one in a narrower type.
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

// Folds each two neighbouring lanes of two vectors, in every_other()'s order.
template <class Fold, class D>
HWY_INLINE hn::Vec<D> fold_neighbours(D d, hn::Vec<D> low, hn::Vec<D> high) {
#if HWY_ARCH_ARM_A64
  if constexpr (std::is_same_v<D, Floats>) {
    return hn::Vec<D>(Fold::kRounds ? vpaddq_f32(low.raw, high.raw)
                                    : vpmaxq_f32(low.raw, high.raw));
  }
#endif
  return Fold::combine(every_other<false>(d, low, high), every_other<true>(d, low, high));
}

// Careful maxima run only on tiles that hold a NaN, and are not worth much code.
template <class Fold>
inline constexpr bool kIsRare = std::is_same_v<Fold, Max<true>> && !kTarget.max_keeps_nan;

// `make.operator()<Fold>()` for the maximum of floats that the parameters ask for.
template <class Make>
auto find_max(const Pooling& params, Make make) {
  if constexpr (!kTarget.max_keeps_nan) {
    if (params.combine == Combine::max_of_numbers) return make.template operator()<Max<false>>();
  }
  return make.template operator()<Max<true>>();
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
