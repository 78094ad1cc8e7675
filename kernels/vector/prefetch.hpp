// Asking for memory before it is needed. Hardware follows plain streams of loads, but not
// stores, a walk's strides or, on AMD, masked loads.
#pragma once

#include "kernels/vector/vector.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {

inline constexpr std::int64_t kLine = 64;

// Arm's cores follow strides too, and stream whole lines of stores past the cache unless those have
// been fetched.
inline constexpr bool kMayPrefetch = !kIsNeon;

// Far enough ahead of a stream to hide the latency of main memory.
inline constexpr std::int64_t kFarAhead = 1024;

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

// Fetches the next stretch of a tensor in order, while this one is worked on in any order.
struct Lookahead {
  std::uintptr_t address;

  static HWY_INLINE Lookahead at(const std::byte* base, std::int64_t offset = 0) {
    return {reinterpret_cast<std::uintptr_t>(base) + static_cast<std::uintptr_t>(offset)};
  }
  // The next stretch begins `bytes` after `start`. A short one is no help, so it looks further.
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
