// Vectors whose parts belong to different rows. A part is usually a block: 16 bytes, within which
// shuffles are cheap on every target.
#pragma once

#include "kernels/simd/pieces.hpp"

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
  } else if constexpr (kParts == 4 && kBytes == kBlockBytes) {
    // Each insertion is one instruction with its load, where joining halves would take one more.
    const auto part = [&](int i) RESPOOL_BODY {
      return load_parts(hn::BlockDFromD<D>(), address, first + i);
    };
    const auto two = hn::InsertBlock<1>(hn::ResizeBitCast(d, part(0)), part(1));
    return hn::InsertBlock<3>(hn::InsertBlock<2>(two, part(2)), part(3));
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

// Stores the first `bytes` of a vector, which are usually all of them.
template <class V>
HWY_INLINE void store_up_to(V v, std::byte* to, std::int64_t bytes) {
  using D = hn::Repartition<std::uint8_t, hn::DFromV<V>>;
  if (HWY_UNLIKELY(bytes < kLanes<D>)) return store_bytes(v, to, bytes);
  hn::StoreU(hn::BitCast(D{}, v), D{}, elements<std::uint8_t>(to));
}

// Calls `body(bytes)`, with a constant if that is a whole `kBytes`. Several calls of store_up_to()
// then share one test.
template <std::int64_t kBytes, class Body>
HWY_INLINE void with_stored_bytes(std::int64_t bytes, const Body& body) {
  if (HWY_LIKELY(bytes >= kBytes)) return body(kBytes);
  body(bytes);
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
