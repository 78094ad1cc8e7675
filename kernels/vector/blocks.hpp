// Vectors whose parts belong to different rows. Within a 16-byte block, shuffles are cheap on every
// target.
#pragma once

#include "kernels/vector/pieces.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {

inline constexpr int kBlockBytes = 16;

// Part i of the vector has `kBytes` from `address(i)`.
template <int kBytes = kBlockBytes, class D, class Address>
HWY_INLINE hn::Vec<D> load_parts(D d, const Address& address, int first = 0) {
  using T = hn::TFromD<D>;
  constexpr int kParts = kLanes<D> * sizeof(T) / kBytes;
  if constexpr (kParts == 1) {
    // Highway copies a few integers through a pointer of their type, which would need alignment.
    using Lane = std::conditional_t<std::is_integral_v<T>, std::uint8_t, T>;
    return hn::BitCast(d, hn::LoadU(hn::Repartition<Lane, D>(), elements<Lane>(address(first))));
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, load_parts<kBytes>(half, address, first + kParts / 2),
                       load_parts<kBytes>(half, address, first));
  }
}

// Calls `put(part, first + i)` for each part i of the vector.
template <int kParts, class V, class Put>
HWY_INLINE void split_parts(V v, int first, const Put& put) {
  if constexpr (kParts == 1) {
    put(v, first);
  } else {
    const hn::Half<hn::DFromV<V>> half;
    split_parts<kParts / 2>(hn::LowerHalf(half, v), first, put);
    split_parts<kParts / 2>(hn::UpperHalf(half, v), first + kParts / 2, put);
  }
}

// Within each block, lane j of vector i becomes lane i of vector j, by repeated perfect shuffles.
template <class V, int kCount>
HWY_INLINE void transpose_blocks(V (&v)[kCount]) {
  const hn::DFromV<V> d;
  static_assert(kCount * sizeof(hn::TFromV<V>) == kBlockBytes);
  HWY_UNROLL(4)
  for (int round = 1; round < kCount; round *= 2) {
    V mixed[kCount];
    HWY_UNROLL(8)
    for (int i = 0; i < kCount / 2; ++i) {
      mixed[2 * i] = hn::InterleaveLower(d, v[i], v[i + kCount / 2]);
      mixed[2 * i + 1] = hn::InterleaveUpper(d, v[i], v[i + kCount / 2]);
    }
    HWY_UNROLL(16)
    for (int i = 0; i < kCount; ++i) v[i] = mixed[i];
  }
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
