// Between the bits that tensors store and the float32 lanes that kernels compute in.
#pragma once

#include "kernels/simd/vector.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {

// The lane type that holds a T in memory.
template <class T>
using Stored = std::conditional_t<sizeof(T) == 2 && !std::is_integral_v<T>, std::uint16_t, T>;

// Loading this in place of the 16-bit integer T leaves float32 lanes with the bits of an int32.
template <class T>
struct Unconverted {
  T sample;
};

// Without F16C, Highway widens an infinity or a NaN to a large finite number, which this corrects.
// It is too long to inline into every loop.
template <class D, class V>
HWY_NOINLINE hn::Vec<D> emulate_widening(D d, V halves) {
  const auto value = hn::PromoteTo(d, halves);
  const auto top = hn::Ge(hn::Abs(value), hn::Set(d, 65536.0F));
  const auto infinity = hn::Set(d, std::numeric_limits<float>::infinity());
  return hn::Or(value, hn::IfThenElseZero(top, infinity));
}

// Rounds to nearest even. The values fit 32 bits, so the checks in Highway's NearestInt are not
// needed.
template <class D>
HWY_INLINE auto round_to_ints(D /*d*/, hn::Vec<D> value) {
#if HWY_ARCH_X86
  using Ints = hn::Vec<hn::RebindToSigned<D>>;
  if constexpr (kLanes<D> == 4) return Ints{_mm_cvtps_epi32(value.raw)};
  if constexpr (kLanes<D> == 8) return Ints{_mm256_cvtps_epi32(value.raw)};
  if constexpr (kLanes<D> == 16) return Ints{_mm512_cvtps_epi32(value.raw)};
#else
  return hn::NearestInt(value);
#endif
}

template <class T, class D, class V>
HWY_INLINE hn::Vec<D> widen(D d, V stored) {
  const hn::RebindToSigned<D> ints;
  if constexpr (std::is_same_v<T, hn::TFromD<D>>) {
    return stored;
  } else if constexpr (requires { T::sample; }) {
    const hn::Rebind<decltype(T::sample), D> samples;
    return hn::BitCast(d, hn::PromoteTo(ints, hn::BitCast(samples, stored)));
  } else if constexpr (std::is_same_v<T, float>) {
    return round_to_ints(hn::RebindToFloat<D>{}, stored);
  } else if constexpr (std::is_integral_v<hn::TFromD<D>> || sizeof(hn::TFromD<D>) == 8) {
    return hn::PromoteTo(d, stored);
  } else if constexpr (std::is_same_v<T, std::int32_t>) {
    return hn::ConvertTo(d, stored);
  } else if constexpr (std::is_same_v<T, hwy::float16_t>) {
    const auto halves = hn::BitCast(hn::Rebind<T, D>{}, stored);
    if constexpr (kIsBasic) return emulate_widening(d, halves);
    return hn::PromoteTo(d, halves);
  } else if constexpr (std::is_same_v<T, hwy::bfloat16_t>) {
    if constexpr (kLanes<D> == 4) {  // One instruction, where a promotion and a shift are two.
      const hn::Repartition<std::uint16_t, D> halves;
      return hn::BitCast(
          d, hn::InterleaveLower(halves, hn::Zero(halves), hn::ResizeBitCast(halves, stored)));
    }
    return hn::BitCast(d, hn::ShiftLeft<16>(hn::PromoteTo(ints, stored)));
  } else if constexpr (kIsNeon && std::is_same_v<T, std::uint8_t>) {
    // NEON widens by one size at a time, so a table lookup is shorter.
    const hn::Repartition<std::uint8_t, D> bytes;
    const auto spread = hn::BitCast(bytes, hn::Iota(ints, -256));
    return hn::ConvertTo(
        d, hn::BitCast(ints, hn::TableLookupBytesOr0(hn::ResizeBitCast(bytes, stored), spread)));
  } else {
    return hn::ConvertTo(d, hn::PromoteTo(ints, stored));
  }
}

// Rounds to nearest even, and returns the bits sign-extended. Rounding could turn a NaN with low
// bits into another number, but a sum of bfloat16 values makes no such NaN.
template <class D>
HWY_INLINE auto round_to_bfloat16(D /*d*/, hn::Vec<D> value) {
  const hn::RebindToSigned<D> ints;
  const auto bits = hn::BitCast(ints, value);
  const auto odd = hn::And(hn::ShiftRight<16>(bits), hn::Set(ints, 1));
  return hn::ShiftRight<16>(hn::Add(hn::Add(bits, hn::Set(ints, 0x7FFF)), odd));
}

// The same for two vectors, in one of 16-bit lanes.
template <class D>
HWY_INLINE auto pack_bfloat16(D /*d*/, hn::Vec<D> low, hn::Vec<D> high) {
  const hn::Repartition<std::uint16_t, D> halves;
  const auto kept = hn::ConcatOdd(halves, hn::BitCast(halves, high), hn::BitCast(halves, low));
  const auto lost = hn::ConcatEven(halves, hn::BitCast(halves, high), hn::BitCast(halves, low));
  // An odd last bit tips a tie.
  const auto rises = hn::Gt(hn::OrAnd(lost, kept, hn::Set(halves, 1)), hn::Set(halves, 0x8000));
  return hn::Sub(kept, hn::VecFromMask(halves, rises));
}

// The bits that a CPU's own conversion gives, for targets that have none. Highway's emulation
// varies from version to version. It is too long to inline into every loop.
template <class D>
HWY_NOINLINE auto round_to_float16(D d, hn::Vec<D> value) {
  const hn::RebindToSigned<D> ints;
  const auto magnitude = hn::Min(hn::Abs(value), hn::Set(d, 65536.0F));
  const auto exponent = hn::And(hn::Max(magnitude, hn::Set(d, 0x1p-14F)),
                                hn::Set(d, std::numeric_limits<float>::infinity()));
  // Adding 2^13 times the leading power of two rounds to 11 bits and leaves them at the bottom.
  const auto shifter = hn::Mul(exponent, hn::Set(d, 0x1p13F));
  const auto units =
      hn::Sub(hn::BitCast(ints, hn::Add(magnitude, shifter)), hn::BitCast(ints, shifter));
  const auto field =
      hn::Sub(hn::ShiftRight<13>(hn::BitCast(ints, exponent)), hn::Set(ints, 113 << 10));
  const auto sign = hn::And(hn::BroadcastSignBit(hn::BitCast(ints, value)), hn::Set(ints, -0x8000));
  return hn::Or3(sign, hn::Add(field, units),
                 hn::VecFromMask(ints, hn::RebindMask(ints, hn::IsNaN(value))));
}

// A narrow T in int32 lanes, ready for a saturating pack.
template <class T, class D>
HWY_INLINE auto round_to(D d, hn::Vec<D> value) {
  if constexpr (std::is_same_v<T, hwy::float16_t>) {
    return round_to_float16(d, value);
  } else if constexpr (std::is_same_v<T, hwy::bfloat16_t>) {
    return round_to_bfloat16(d, value);
  } else {
    return round_to_ints(d, value);
  }
}

template <class T>
inline constexpr bool kConvertsNatively = std::is_same_v<T, hwy::float16_t> && !kIsBasic;

template <class T, class D>
HWY_INLINE auto narrow([[maybe_unused]] D d, hn::Vec<D> value) {
  const hn::Rebind<Stored<T>, D> stored;
  if constexpr (std::is_same_v<T, hn::TFromD<D>>) {
    return value;
  } else if constexpr (std::is_same_v<T, float>) {
    return hn::ConvertTo(stored, value);
  } else if constexpr (kConvertsNatively<T>) {
    return hn::BitCast(stored, hn::DemoteTo(hn::Rebind<T, D>{}, value));
  } else if constexpr (sizeof(T) == 2 && !std::is_integral_v<T>) {
    return hn::BitCast(stored, hn::DemoteTo(hn::Rebind<std::int16_t, D>{}, round_to<T>(d, value)));
  } else {
    return hn::DemoteTo(stored, round_to<T>(d, value));
  }
}

// Packs four vectors of int32 into one of saturated bytes, in order.
template <class T, class V>
HWY_INLINE auto pack_bytes(V a, V b, V c, V d) {
  using Ints = hn::DFromV<V>;
  const hn::Repartition<std::int16_t, Ints> shorts;
  const hn::Repartition<T, Ints> bytes;
#if HWY_ARCH_X86
  // x86 packs within 16-byte blocks, and one permute at the end puts those right.
  const Ints ints;
  const auto packed = hn::ReorderDemote2To(bytes, hn::ReorderDemote2To(shorts, a, b),
                                           hn::ReorderDemote2To(shorts, c, d));
  constexpr int kBlocks = kLanes<Ints> / 4;
  if constexpr (kBlocks == 1) return packed;
  HWY_ALIGN std::int32_t order[kLanes<Ints>];
  for (int i = 0; i < kLanes<Ints>; ++i) order[i] = i % kBlocks * 4 + i / kBlocks;
  return hn::BitCast(
      bytes, hn::TableLookupLanes(hn::BitCast(ints, packed), hn::SetTableIndices(ints, order)));
#else
  return hn::OrderedDemote2To(bytes, hn::OrderedDemote2To(shorts, a, b),
                              hn::OrderedDemote2To(shorts, c, d));
#endif
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
