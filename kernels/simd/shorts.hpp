// 8-bit samples in lanes of 16 bits: loading them, adding neighbours, and packing them again.
#pragma once

#include "kernels/simd/pieces.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {

using Shorts = hn::ScalableTag<std::int16_t>;

// The sum of each pair of bytes, which are samples of type T. On x86, a multiplication by one does
// in one instruction what Highway's SumsOf2 does in several.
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

// Packs two vectors into one of narrower lanes, and saturates. Each 16-byte block of the result has
// the lanes of that block of `low`, and then those of `high`.
template <class D, class V>
HWY_INLINE hn::Vec<D> pack_blocks(D d, V low, V high) {
#if HWY_ARCH_X86
  if constexpr (kLanes<D> * sizeof(hn::TFromD<D>) > 16) return hn::ReorderDemote2To(d, low, high);
#endif
  return hn::OrderedDemote2To(d, low, high);
}

// A level is a sample less the middle of its type's range, so that uint8 and int8 can share signed
// arithmetic. This takes levels in bytes back to samples.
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
HWY_INLINE hn::Vec<D> load_shorts(Partial<D> piece, const std::byte* row, int /*i*/) {
  return as_shorts<T>(D{}, load_bytes(hn::Rebind<T, D>{}, row, piece.count * sizeof(T)));
}

// Stores the lanes as they are if T has 16 bits. If it has 8, they are levels, which are saturated
// and stored as samples.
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

// Chooses the one shape of piece that suits rows of this length, so that a kernel's loops need no
// tests. Calls `body(d, pieces)`, where `pieces(visit)` covers one row.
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
    // Pairs would cover a row of three or five vectors with one to spare, which is too much waste.
    const std::int64_t vectors = (length - 1) / kLanes<D> + 1;
    if (length >= 2 * kLanes<D> && vectors != 3 && vectors != 5) return cover(Whole<D, 2, false>{});
  }
  if (length >= kLanes<D>) return cover(Whole<D, 1>{});
  if constexpr (std::is_same_v<D, Shorts> && kLanes < D >> 8) {
    if (!kPartsAreCheap || length <= kLanes<D> / 2)
      return with_short_pieces<1, hn::Half<D>>(length, body);
  }
  if constexpr (kPartsAreCheap || kLanes<D> == 8) {
    body(D{}, [length](const auto& visit) RESPOOL_BODY { visit(Partial<D>{length}); });
  }
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
