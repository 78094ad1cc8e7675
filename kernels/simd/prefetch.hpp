// Asking for memory before it is needed. An x86 core foresees a plain stream of loads by itself,
// but not stores, long strides or, on AMD, masked loads.
#pragma once

#include "kernels/simd/vector.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {

inline constexpr std::int64_t kLine = 64;

// Arm's cores foresee strides too. They also write whole lines straight to memory, which a prefetch
// of those lines would prevent.
inline constexpr bool kMayPrefetch = !kIsNeon;

// What is needed only much later would push more urgent lines out of the first-level cache.
enum class Needed { soon = 3, later = 2 };

// Asks for a cache line before it is needed. It is no access, so any address will do.
template <Needed kWhen = Needed::soon>
HWY_INLINE void prefetch(const std::byte* base, std::int64_t offset) {
  if (!kMayPrefetch) return;
  const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(base) + offset;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the sum need not lie in any object.
  prefetch_line<static_cast<int>(kWhen)>(reinterpret_cast<const void*>(address));
}

template <class T, class D, class Piece>
HWY_INLINE void prefetch_piece(D /*d*/, Piece piece, const std::byte* row, std::int64_t ahead) {
  for (std::size_t i = 0; i < Piece::kVectors * kLanes<D> * sizeof(T); i += kLine) {
    prefetch(row, ahead + piece.at(0) * sizeof(T) + i);
  }
}

// The distance to the same columns of a later row, which is written about `bytes` later. What lies
// further along the row itself may belong to another tile.
HWY_INLINE std::int64_t rows_ahead(std::int64_t bytes, std::int64_t row_bytes,
                                   std::int64_t stride) {
  return (bytes + row_bytes - 1) / row_bytes * stride;
}

// Whether stores can pass the caches: each row is whole lines, wherever these steps take it.
template <class... Steps>
HWY_INLINE bool is_whole_lines(const std::byte* first, Steps... steps) {
  return HWY_ARCH_X86 && (reinterpret_cast<std::uintptr_t>(first) | ... | steps) % kLine == 0;
}

// For a piece of whole lines.
template <class Piece>
HWY_INLINE void store_past_caches(Piece piece, const hn::Vec<Floats> (&v)[Piece::kVectors],
                                  std::byte* row) {
  for (int i = 0; i < Piece::kVectors; ++i) {
    hn::Stream(v[i], Floats{}, reinterpret_cast<float*>(row) + piece.at(i));
  }
}

// Fetches the next part of a tensor in order, while this one is worked on in any order.
struct Lookahead {
  std::uintptr_t address;

  static HWY_INLINE Lookahead at(const std::byte* base, std::int64_t offset = 0) {
    return {reinterpret_cast<std::uintptr_t>(base) + static_cast<std::uintptr_t>(offset)};
  }
  // The next part begins `bytes` after `start`. If that is too near to hide the latency, it looks
  // further.
  static HWY_INLINE Lookahead past(const std::byte* start, std::int64_t bytes) {
    return at(start, std::max(bytes, 3 * kFarAhead));
  }

  template <std::size_t kBytes, Needed kWhen = Needed::soon>
  HWY_INLINE void fetch(std::int64_t offset = 0) const {
    for (std::size_t i = 0; i < kBytes; i += kLine) prefetch<kWhen>(nullptr, address + offset + i);
  }
  // Moves on by `bytes`, which is at most `kMost`.
  template <std::size_t kMost, Needed kWhen = Needed::soon>
  HWY_INLINE void advance(std::int64_t bytes) {
    fetch<kMost, kWhen>();
    address += bytes;
  }
};

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
