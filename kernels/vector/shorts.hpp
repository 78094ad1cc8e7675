// Integer arithmetic on 8-bit samples, in lanes of 16 bits and sums of 32.
#pragma once

#include "kernels/params/weigh_bytes.hpp"
#include "kernels/vector/pieces.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {

using Shorts = hn::ScalableTag<std::int16_t>;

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

// Of each pair of bytes, which are samples of type T. On x86, SumsOf2 takes several instructions.
template <class T, class V>
HWY_INLINE auto sums_of_neighbours(V samples) {
  const hn::Repartition<std::int16_t, hn::DFromV<V>> shorts;
  const hn::Repartition<std::int8_t, hn::DFromV<V>> signed_bytes;
  if constexpr (!HWY_ARCH_X86) {
    return hn::BitCast(shorts, hn::SumsOf2(hn::BitCast(hn::Rebind<T, hn::DFromV<V>>{}, samples)));
  } else if constexpr (std::is_signed_v<T>) {
    return hn::SatWidenMulPairwiseAdd(shorts, hn::Set(hn::DFromV<V>{}, 1),
                                      hn::BitCast(signed_bytes, samples));
  } else {
    return hn::SatWidenMulPairwiseAdd(shorts, samples, hn::Set(signed_bytes, 1));
  }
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

// Adds the products of two vectors of taps. Each holds both taps of four outputs in every eight,
// or without Vectors::adds_pairs, one tap of all.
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

// Many sums of pairs in a row. NEON keeps the two products of a pair apart until the end.
template <class Ints>
struct PairSums {
  hn::Vec<Ints> first;
  hn::Vec<Ints> second;

  HWY_INLINE PairSums() : first(hn::Zero(Ints{})), second(hn::Zero(Ints{})) {}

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

// All lanes of `bits` are alike.
template <class V>
HWY_INLINE V shift_down(V v, V bits) {
  return kIsBasic ? hn::ShiftRightSame(v, hn::GetLane(bits)) : hn::Shr(v, bits);
}

// Saturates. Each 16-byte block of the result has the lanes of that block of `low`, then of `high`.
template <class D, class V>
HWY_INLINE hn::Vec<D> pack_blocks(D d, V low, V high) {
#if HWY_ARCH_X86
  if constexpr (kLanes<D> * sizeof(hn::TFromD<D>) > 16) return hn::ReorderDemote2To(d, low, high);
#endif
  return hn::OrderedDemote2To(d, low, high);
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

// A sample around `middle`, ready for a rounded product.
template <class V>
HWY_INLINE V for_product(V sample, int middle) {
  return hn::Xor(hn::ShiftLeft<8>(sample),
                 hn::Set(hn::DFromV<V>{}, static_cast<std::int16_t>(middle << 8)));
}

// How a short filter's products come down to 16 bits. The last two are for two taps.
enum class Products { rounded, blended, truncated };

// Adds tap t to `sum`, which is ignored for the first. The last gives the value between folds.
template <Products kProducts, class V>
HWY_INLINE V add_product(int t, V sum, V x, V weight) {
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

// Those of a filter with this many taps, over values between folds.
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

// Two vectors of values between folds as saturated levels, in pack_blocks()'s order. Without
// `kRounds`, they already carry the half that rounds them.
template <bool kRounds, class V>
HWY_INLINE auto pack_levels(V low, V high) {
  const hn::Repartition<std::int8_t, hn::DFromV<V>> bytes;
#if HWY_ARCH_ARM_A64
  return hn::Vec<decltype(bytes)>(
      kRounds ? vqrshrn_high_n_s16(vqrshrn_n_s16(low.raw, kFractionBits), high.raw, kFractionBits)
              : vqshrn_high_n_s16(vqshrn_n_s16(low.raw, kFractionBits), high.raw, kFractionBits));
#else
  return kRounds ? pack_blocks(bytes, whole_levels(low), whole_levels(high))
                 : pack_blocks(bytes, hn::ShiftRight<kFractionBits>(low),
                               hn::ShiftRight<kFractionBits>(high));
#endif
}

// Saturated levels from mid-range as samples.
template <class V>
HWY_INLINE V as_samples(V levels, int middle) {
  return hn::Xor(levels, hn::Set(hn::DFromV<V>{}, static_cast<std::int8_t>(middle)));
}

template <class T, class D, class V>
HWY_INLINE hn::Vec<D> as_shorts(D d, V stored) {
  if constexpr (sizeof(T) == 1) {
    return hn::PromoteTo(d, stored);
  } else {
    return stored;
  }
}

template <class T, class D, int kCount>
HWY_INLINE hn::Vec<D> load_shorts(Whole<D, kCount, false> piece, const std::byte* row, int i) {
  const T* start = piece.template start<T>(row);
  if constexpr (kIsNeon && sizeof(T) == 1 && kCount > 1) {
    // Either half of a vector widens in one step.
    const auto both = hn::LoadU(hn::Repartition<T, D>{}, start + piece.offset(i & -2));
    return i % 2 == 0 ? hn::PromoteLowerTo(D{}, both) : hn::PromoteUpperTo(D{}, both);
  }
  return as_shorts<T>(D{}, hn::LoadU(hn::Rebind<T, D>{}, start + piece.offset(i)));
}

template <class T, class D>
HWY_INLINE hn::Vec<D> load_shorts(Part<D> piece, const std::byte* row, int /*i*/) {
  return as_shorts<T>(D{}, load_bytes(hn::Rebind<T, D>{}, row, piece.count * sizeof(T)));
}

// Stores values between folds, or whole levels as samples around `middle`. Vectors are adjacent.
template <class T, class Piece, class V>
HWY_INLINE void store_shorts(Piece piece, const V (&values)[Piece::kVectors], int middle,
                             std::byte* row) {
  using D = hn::DFromV<V>;
  const auto put = [&](auto v, [[maybe_unused]] int i) RESPOOL_BODY {
    const hn::Repartition<std::uint8_t, hn::DFromV<decltype(v)>> bytes;
    if constexpr (requires { piece.count; }) {
      store_bytes(v, row, piece.count * sizeof(T));
    } else {
      hn::StoreU(hn::BitCast(bytes, v), bytes,
                 reinterpret_cast<std::uint8_t*>(piece.template start<T>(row) + piece.offset(i)));
    }
  };
  if constexpr (sizeof(T) == 2) {
    unrolled<Piece::kVectors>([&](int i) RESPOOL_BODY { put(values[i], i); });
  } else if constexpr (Piece::kVectors > 1) {
    const hn::Repartition<std::int8_t, D> bytes;
    unrolled<Piece::kVectors / 2>([&](int i) RESPOOL_BODY {
      put(as_samples(hn::OrderedDemote2To(bytes, values[2 * i], values[2 * i + 1]), middle), 2 * i);
    });
  } else {
    put(as_samples(hn::DemoteTo(hn::Rebind<std::int8_t, D>{}, values[0]), middle), 0);
  }
}

// Calls `body(d, pieces)`, where `pieces(visit)` covers a row of this length with pieces of one
// kind.
template <int kMost = 2, class D = Shorts, class Body>
HWY_INLINE void with_short_pieces(std::int64_t length, const Body& body) {
  const auto cover = [&]<int kCount>(Whole<D, kCount, false> /*kind*/) RESPOOL_BODY {
    body(D{}, [last = length - kCount * kLanes<D>](const auto& visit) RESPOOL_BODY {
      for (std::int64_t x = 0;; x = std::min(x + kCount * kLanes<D>, last)) {
        visit(Whole<D, kCount, false>{x});
        if (x == last) break;
      }
    });
  };
  if constexpr (kMost >= 8) {
    if (length % (8 * kLanes<D>) == 0) return cover(Whole<D, 8>{});
  }
  if constexpr (kMost >= 4) {
    if (length % (4 * kLanes<D>) == 0 || (kIsNeon && length > 16 * kLanes<D>))
      return cover(Whole<D, 4>{});
  }
  if constexpr (kMost >= 2) {
    // Three vectors are better taken singly than as two pairs.
    const std::int64_t vectors = (length - 1) / kLanes<D> + 1;
    if (length >= 2 * kLanes<D> && vectors != 3 && vectors != 5) return cover(Whole<D, 2, false>{});
  }
  if (length >= kLanes<D>) return cover(Whole<D, 1>{});
  if constexpr (std::is_same_v<D, Shorts> && kLanes < D >> 8) {
    if (!kPartsAreCheap || length <= kLanes<D> / 2)
      return with_short_pieces<1, hn::Half<D>>(length, body);
  }
  if constexpr (kPartsAreCheap || kLanes<D> == 8) {
    body(D{}, [length](const auto& visit) RESPOOL_BODY { visit(Part<D>{length}); });
  }
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
