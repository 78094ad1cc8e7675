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

// All lanes of `bits` are alike.
template <class V>
HWY_INLINE V shift_down(V v, V bits) {
  return HWY_TARGET == HWY_SSE4 ? hn::ShiftRightSame(v, hn::GetLane(bits)) : hn::Shr(v, bits);
}

// Saturates. Each 16-byte block of the result has the lanes of that block of `low`, then of `high`.
template <class D, class V>
HWY_INLINE hn::Vec<D> pack_blocks(D d, V low, V high) {
#if HWY_ARCH_X86
  if constexpr (kLanes<D> * sizeof(hn::TFromD<D>) > 16) return hn::ReorderDemote2To(d, low, high);
#endif
  return hn::OrderedDemote2To(d, low, high);
}

// A sample around `middle`, ready for a rounded product.
template <class V>
HWY_INLINE V for_product(V sample, int middle) {
  return hn::Xor(hn::ShiftLeft<8>(sample),
                 hn::Set(hn::DFromV<V>{}, static_cast<std::int16_t>(middle << 8)));
}

// Adds tap t of a fold that rounds each product to `sum`, which is ignored for the first.
template <bool kBlends, class V>
HWY_INLINE V add_product(int t, V sum, V x, V weight) {
  if constexpr (kBlends)
    return t == 0 ? x : hn::Add(sum, hn::MulFixedPoint15(hn::Sub(x, sum), weight));
  const V product = hn::MulFixedPoint15(x, weight);
  return t == 0 ? product : hn::Add(sum, product);
}

// The value between folds, in whole levels from mid-range.
template <class V>
HWY_INLINE V whole_levels(V value) {
  return hn::MulFixedPoint15(value, hn::Set(hn::DFromV<V>{}, 1 << (15 - kFractionBits)));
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
HWY_INLINE hn::Vec<D> load_shorts(Whole<D, kCount> piece, const std::byte* row, int i) {
  return as_shorts<T>(D{},
                      hn::LoadU(hn::Rebind<T, D>{}, reinterpret_cast<const T*>(row) + piece.at(i)));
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
                 elements<std::uint8_t>(row + piece.at(i) * sizeof(T)));
    }
  };
  if constexpr (sizeof(T) == 2) {
    unrolled<Piece::kVectors>([&](int i) RESPOOL_BODY { put(values[i], i); });
  } else if constexpr (Piece::kVectors > 1) {
    static_assert(Piece::kVectors == 2);
    put(as_samples(hn::OrderedDemote2To(hn::Repartition<std::int8_t, D>{}, values[0], values[1]),
                   middle),
        0);
  } else {
    put(as_samples(hn::DemoteTo(hn::Rebind<std::int8_t, D>{}, values[0]), middle), 0);
  }
}

// Calls `body(d, pieces)`, where `pieces(visit)` covers a row of this length with pieces of one
// kind.
template <int kMost = 2, class D = Shorts, class Body>
HWY_INLINE void with_short_pieces(std::int64_t length, const Body& body) {
  const auto cover = [&]<int kCount>(Whole<D, kCount> /*kind*/) RESPOOL_BODY {
    body(D{}, [last = length - kCount * kLanes<D>](const auto& visit) RESPOOL_BODY {
      for (std::int64_t x = 0;; x = std::min(x + kCount * kLanes<D>, last)) {
        visit(Whole<D, kCount>{x});
        if (x == last) break;
      }
    });
  };
  if constexpr (kMost >= 8) {
    if (length % (8 * kLanes<D>) == 0) return cover(Whole<D, 8>{});
  }
  if constexpr (kMost >= 4) {
    if (length % (4 * kLanes<D>) == 0) return cover(Whole<D, 4>{});
  }
  if constexpr (kMost >= 2) {
    // Three vectors are better taken singly than as two pairs.
    const std::int64_t vectors = (length - 1) / kLanes<D> + 1;
    if (length >= 2 * kLanes<D> && vectors != 3 && vectors != 5) return cover(Whole<D, 2>{});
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
