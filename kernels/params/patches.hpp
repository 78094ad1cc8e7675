// A folded axis's table, packed so that a load or two of a row's neighbouring elements feed every
// tap of a vector of outputs by permutes.
#pragma once

#include <cstdint>

namespace respool {

// What a Patch loads.
enum class PatchLoads {
  one,       // A vector for all its taps.
  adjacent,  // Two vectors in a row.
  halves,    // The same, in the kernel of a target with half the width.
  apart,     // A vector for each half of a filter's taps, wherever that needs it.
};

// The outputs of a row that those loads feed. Offsets count elements from the tile's edge. The next
// Patch may overwrite the end of what this one stores.
struct Patch {
  std::int32_t src_offset;
  std::int32_t later_offset;  // For PatchLoads::apart.
  std::int32_t dst_offset;
  std::int32_t stored;
  // Regular windows repeat one Patch along the row, this much further on each time.
  std::int32_t repeats = 1;
  std::int32_t src_advance = 0;
  std::int32_t dst_advance = 0;
};

struct Patches {
  std::int64_t taps = 1;
  PatchLoads loads = PatchLoads::one;
  // The elements in a source row if loads must be masked to that many, else zero.
  std::int64_t short_row = 0;
  // Tile t of the axis has Patches [first[t], first[t + 1]).
  const std::int32_t* first = nullptr;
  const Patch* list = nullptr;
  // For each Patch and each tap, a vector of lanes and a vector of weights. For windows those are
  // bit masks, and one more vector has the Patch's scales.
  const std::int32_t* vectors = nullptr;
  std::int64_t entries_per_patch = 0;
};

}  // namespace respool
