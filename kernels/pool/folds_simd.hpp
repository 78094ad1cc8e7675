// What pooling's vector kernels share: the folds that only they use, the positions that travel with
// maxima, and the way from parameters to a fold and its types.
#pragma once

#include <concepts>

#include "kernels/pool/pool.hpp"
#include "kernels/simd/convert.hpp"
#include "kernels/simd/folds.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::pool::RESPOOL_TARGET {

// base ^ exponent, for a base that is not negative. See power.cpp.
hn::Vec<Floats> raise(hn::Vec<Floats> base, double exponent);
hn::Vec<Doubles> raise(hn::Vec<Doubles> base, double exponent);

// The sum of |x| to the power.
struct PowerSum : Sum {
  double power;

  template <class V>
  HWY_INLINE V start(V x, float /*weight*/ = 1) const {
    return power == 2 ? hn::Mul(x, x) : raise(hn::Abs(x), power);
  }
  template <class V>
  HWY_INLINE V add(V sum, V x, float /*weight*/ = 1) const {
    return hn::Add(sum, start(x));
  }
};

// A sum in integer lanes. It is the same in any order, and a later pass divides it.
struct ExactSum : Sum {
  static constexpr bool kRounds = false;

  template <class V>
  static HWY_INLINE V finish(V sum, float /*scale*/) {
    return sum;
  }
};

// These folds take much code for each vector, so their loops have fewer shapes of piece.
template <class Fold>
inline constexpr bool kIsBulky = kIsRare<Fold> || std::is_same_v<Fold, PowerSum>;

template <class Fold>
HWY_INLINE Fold fold_for([[maybe_unused]] const Pooling& params) {
  if constexpr (std::is_same_v<Fold, PowerSum>) return {{}, params.power};
  return {};
}

template <class T>
inline constexpr bool kIs16BitInteger = std::is_integral_v<T> && sizeof(T) == 2;

template <class Fold>
inline constexpr bool kAdds = std::is_base_of_v<Sum, Fold>;

// How the loops over two axes fold and load. Their only integers are those of a RoundedMean.
template <class Fold>
using WalkedFold = std::conditional_t<std::is_same_v<Fold, ExactSum>, RoundedMean, Fold>;
template <class T>
using Loaded = std::conditional_t<std::is_integral_v<T>, Unconverted<T>, T>;
template <class T>
inline constexpr auto kWalkedTapsOf = kWalkedWindowTaps;
template <std::integral T>
inline constexpr auto kWalkedTapsOf<T> = std::array{3, kLargestRoundedWindow};

// The lanes in which a fold to this type is computed.
template <class Out>
using LanesFor =
    hn::ScalableTag<std::conditional_t<std::is_integral_v<Out> || sizeof(Out) == 8, Out, float>>;

// The even or the odd lanes of two vectors, in an order that in_order() puts right. AVX2's permute
// across the halves of a vector is slow, so it is done once, after the lanes have been combined.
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

// The lanes in which `value` is greater than `best`, or is a NaN while `best` is not.
template <class V>
HWY_INLINE auto beats(V value, V best) {
  return hn::AndNot(hn::Le(value, best), hn::Eq(best, best));
}

// Replaces the maximum so far by what beats it, and its position likewise. Positions are held as
// the bits of values, so that both use the same loads and selects. With `break_ties`, equal values
// are decided by the lower position, and a negative position loses.
template <class V>
HWY_INLINE void challenge(V& best, V& where, V value, V position, bool break_ties = false) {
  auto wins = beats(value, best);
  if (break_ties) {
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

// The position of an empty window. It stays negative when later passes add to it.
template <class D>
HWY_INLINE hn::Vec<D> no_positions(D d) {
  return as_positions(d, std::numeric_limits<hn::TFromD<hn::RebindToSigned<D>>>::lowest());
}

template <class V>
HWY_INLINE V add_positions(V a, V b) {
  const hn::RebindToSigned<hn::DFromV<V>> ints;
  return hn::BitCast(hn::DFromV<V>{}, hn::Add(hn::BitCast(ints, a), hn::BitCast(ints, b)));
}

// Returns `make.operator()<Fold, In, Out>()` for the fold and the types that the parameters ask
// for. That is compiled only where `Params::takes(kTarget, src, dst, combine)` holds.
template <class Params, class Make>
Kernel<Params> find_pooling(const Params& params, Make make) {
  if (params.combine == Combine::sum) {
    return find_typed<Params, Params::takes, Combine::sum>(params, [&]<class In, class Out>() {
      using Fold = std::conditional_t<std::is_integral_v<Out>, ExactSum, Sum>;
      return make.template operator()<Fold, In, Out>();
    });
  }
  if (params.combine == Combine::power_sum) {
    return find_typed<Params, Params::takes, Combine::power_sum>(
        params,
        [&]<class In, class Out>() { return make.template operator()<PowerSum, In, Out>(); });
  }
  return find_typed<Params, Params::takes, Combine::max>(params, [&]<class In, class Out>() {
    // Only floats in float32 lanes have both maxima, and only where the plain one drops a NaN.
    constexpr bool kHoldsNaN = std::is_same_v<Out, double> || !std::is_integral_v<In>;
    constexpr bool kNeedsCare = kHoldsNaN && (sizeof(Out) == 8 || kTarget.max_keeps_nan);
    return params.combine == Combine::max ? make.template operator()<Max<kHoldsNaN>, In, Out>()
                                          : make.template operator()<Max<kNeedsCare>, In, Out>();
  });
}

}  // namespace respool::pool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
