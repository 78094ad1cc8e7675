// out[x][c] = in[x][c], for narrow pixels whose channels or columns run backwards on one side, or
// that have gaps between them in the source. BGR seen as RGB, a mirror image and RGBA without its
// alpha are examples. The other side is dense, and lies in scratch. A Block's columns are the
// pixels.
#pragma once

#include "kernels/finders.hpp"

namespace respool::move {

struct ReorderChannels {
  // From a pixel's first element to its lowest byte.
  std::int64_t src_low = 0;
  std::int64_t dst_low = 0;
  // From a source pixel's lowest byte to the end of its highest.
  std::int64_t src_span = 1;
  std::int64_t pixels = 1;  // In a shuffle.
  // For each byte that those fill, where it lies from the lowest of their sources.
  std::array<std::uint8_t, 64> places{};
  // If there are gaps, a bit for each of those sources.
  std::uint64_t wanted = 0;
};

// Without masks, pixels with gaps between them are loaded one by one, each into a slot of the
// vector. The places then count from the first slot.
inline constexpr std::int64_t kWidestSlot = 4;
constexpr std::int64_t slot_for(std::int64_t span) { return span == 3 ? kWidestSlot : span; }

RESPOOL_VECTOR_KERNELS(ReorderChannels)
RESPOOL_VBMI_KERNELS(ReorderChannels)

}  // namespace respool::move
