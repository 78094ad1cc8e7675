// The steps that the kernels in fixed point share. Samples and the values between folds take lanes
// of 16 bits, and exact sums take lanes of 32. A level is a sample's distance from mid-range, and
// tables/fixed_point.hpp says how each fold rounds.
#pragma once

#include "kernels/filter/vertical_bytes.hpp"
#include "kernels/simd/prefetch.hpp"
#include "kernels/simd/shorts.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::filter::RESPOOL_TARGET {

// Fetches the rows that a kernel needs next, a little at each step of its present work. It goes
// along a few rows at once, which is the order that memory serves soonest.
class NextRows {
 public:
  static constexpr int kStreams = kTarget.masks ? 3 : 2;

  HWY_INLINE NextRows(Lookahead first, std::int64_t stride, std::int64_t rows, std::int64_t bytes)
      : row_(first), stride_(stride), gap_(ceil_div(rows, kStreams) * stride), bytes_(bytes) {}

  // The pace at which that many steps cover that many bytes of each row.
  static HWY_INLINE std::int64_t pace(std::int64_t rows, std::int64_t bytes, std::int64_t steps) {
    return ceil_div(rows, kStreams) * bytes / steps;
  }

  HWY_INLINE void advance(std::int64_t pace) {
    unrolled<kStreams>([&](int i) RESPOOL_BODY { row_.fetch<1, Needed::later>(done_ + i * gap_); });
    done_ += pace;
    if (HWY_LIKELY(done_ < bytes_)) return;
    row_.address += stride_;
    done_ -= bytes_;
  }

 private:
  Lookahead row_;
  std::int64_t stride_;
  std::int64_t gap_;
  std::int64_t bytes_;
  std::int64_t done_ = 0;
};

// Adds to each lane of `sums` the products of its two halves in `pairs` and `weights`.
template <class Wide, class V>
HWY_INLINE Wide add_pairs(Wide sums, V pairs, V weights) {
  const hn::DFromV<Wide> ints;
#if HWY_TARGET == HWY_AVX3_DL
  auto unused = hn::Zero(ints);
  return hn::RearrangeToOddPlusEven(
      hn::ReorderWidenMulAccumulate(ints, pairs, weights, sums, unused), unused);
#else
  return hn::Add(sums, hn::WidenMulPairwiseAdd(ints, pairs, weights));
#endif
}

// Adds `a` times the first weight of a pair and `b` times the second, in pack_blocks()'s order.
template <class Wide, class V>
HWY_INLINE void add_weighted(Wide& low, Wide& high, V a, V b, V weight_pair) {
#if HWY_ARCH_ARM_A64
  low.raw = vmlal_laneq_s16(low.raw, vget_low_s16(a.raw), weight_pair.raw, 0);
  high.raw = vmlal_high_laneq_s16(high.raw, a.raw, weight_pair.raw, 0);
  low.raw = vmlal_laneq_s16(low.raw, vget_low_s16(b.raw), weight_pair.raw, 1);
  high.raw = vmlal_high_laneq_s16(high.raw, b.raw, weight_pair.raw, 1);
#else
  const hn::DFromV<V> d;
  low = add_pairs(low, hn::InterleaveLower(d, a, b), weight_pair);
  high = add_pairs(high, hn::InterleaveUpper(d, a, b), weight_pair);
#endif
}

// Adds to each output the products of its two taps. Of every eight outputs, `taps[0]` has both taps
// of the first four and `taps[1]` those of the rest. Without Vectors::adds_pairs, each vector has
// one tap of all eight instead.
template <class Wide, class V>
HWY_INLINE void add_products(Wide& low, Wide& high, const V (&taps)[2], const V (&weights)[2]) {
#if HWY_ARCH_ARM_A64
  for (int t = 0; t < 2; ++t) {
    low.raw = vmlal_s16(low.raw, vget_low_s16(taps[t].raw), vget_low_s16(weights[t].raw));
    high.raw = vmlal_high_s16(high.raw, taps[t].raw, weights[t].raw);
  }
#else
  low = add_pairs(low, taps[0], weights[0]);
  high = add_pairs(high, taps[1], weights[1]);
#endif
}

// A running sum of the products of pairs. NEON keeps the two products of a pair apart until the
// end.
template <class Ints>
struct PairSums {
  hn::Vec<Ints> first;
  hn::Vec<Ints> second;

  HWY_INLINE PairSums() : first(hn::Zero(Ints{})), second(hn::Zero(Ints{})) {}

  // Starts from an even number instead of zero.
  HWY_INLINE void start_at(std::int32_t value) {
    first = hn::Set(Ints{}, kTarget.adds_pairs ? value : value / 2);
    if (!kTarget.adds_pairs) second = first;
  }
  template <class V>
  HWY_INLINE void add(V pairs, V weights) {
    first = hn::ReorderWidenMulAccumulate(Ints{}, pairs, weights, first, second);
  }
  [[nodiscard]] HWY_INLINE hn::Vec<Ints> total() const {
    return hn::RearrangeToOddPlusEven(first, second);
  }
};

// Two neighbouring weights, in each pair of lanes.
template <class D>
HWY_INLINE hn::Vec<D> load_weight_pair(D d, const std::int16_t* weights) {
  std::int32_t two = 0;
  hwy::CopyBytes<sizeof two>(weights, &two);
  return hn::BitCast(d, hn::Set(hn::Repartition<std::int32_t, D>{}, two));
}

// All lanes of `bits` are alike. A shift that differs by lane is the quicker one, where it exists.
template <class V>
HWY_INLINE V shift_down(V v, V bits) {
  return kIsBasic ? hn::ShiftRightSame(v, hn::GetLane(bits)) : hn::Shr(v, bits);
}

// Shifts down by at most 16 bits, and packs.
template <class D, class V>
HWY_INLINE hn::Vec<D> shift_and_pack(D d, V low, V high, V bits) {
#if HWY_ARCH_ARM_A64
  const auto up = hn::Sub(hn::Set(hn::DFromV<V>{}, 16), bits);
  return hn::ConcatOdd(d, hn::BitCast(d, V(vqshlq_s32(high.raw, up.raw))),
                       hn::BitCast(d, V(vqshlq_s32(low.raw, up.raw))));
#else
  return pack_blocks(d, shift_down(low, bits), shift_down(high, bits));
#endif
}

// A sample's level in the high byte of its lane, ready for a rounded product.
template <class V>
HWY_INLINE V for_product(V sample, int middle) {
  return hn::Xor(hn::ShiftLeft<8>(sample),
                 hn::Set(hn::DFromV<V>{}, static_cast<std::int16_t>(middle << 8)));
}

// How a short filter's products come down to 16 bits. Each may be rounded. Two taps may instead be
// blended, as the first plus a rounded share of their difference, or truncated as OpenCV does.
enum class Products { rounded, blended, truncated };

// Adds tap t to `sum`, which is ignored for the first. The last gives the value between folds.
template <Products kProducts, class V>
HWY_INLINE V add_tap(int t, V sum, V x, V weight) {
  if constexpr (kProducts == Products::blended) {
    return t == 0 ? x : hn::Add(sum, hn::MulFixedPoint15(hn::Sub(x, sum), weight));
  } else if constexpr (kProducts == Products::truncated) {
    const V product = hn::MulHigh(x, weight);
    if (t == 0) return product;
    const V middle = hn::Set(hn::DFromV<V>{}, middle_of(DataType::uint8) << kFractionBits);
    return hn::Sub(hn::ShiftLeft<kFractionBits - kTruncatedFractionBits>(hn::Add(sum, product)),
                   middle);
  } else {
    const V product = hn::MulFixedPoint15(x, weight);
    return t == 0 ? product : hn::Add(sum, product);
  }
}

// How a filter of this many taps weighs values between folds, unless it follows OpenCV.
constexpr Products usual_products(int taps) {
  return taps == 2 ? Products::blended : Products::rounded;
}

// The value between folds, in whole levels from mid-range.
template <class V>
HWY_INLINE V whole_levels(V value) {
#if HWY_ARCH_ARM_A64
  return V(vrshrq_n_s16(value.raw, kFractionBits));
#else
  return hn::MulFixedPoint15(value, hn::Set(hn::DFromV<V>{}, 1 << (15 - kFractionBits)));
#endif
}

// Two vectors of values between folds as saturated levels, in pack_blocks()'s order. They already
// carry the half that rounds them.
template <class V>
HWY_INLINE auto pack_levels(V low, V high) {
  const hn::Repartition<std::int8_t, hn::DFromV<V>> bytes;
#if HWY_ARCH_ARM_A64
  return hn::Vec<decltype(bytes)>(
      vqshrn_high_n_s16(vqshrn_n_s16(low.raw, kFractionBits), high.raw, kFractionBits));
#else
  return pack_blocks(bytes, hn::ShiftRight<kFractionBits>(low),
                     hn::ShiftRight<kFractionBits>(high));
#endif
}

}  // namespace respool::filter::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
