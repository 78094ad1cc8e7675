// The table by which a kernel folds within a row, without a gather.
//
// An output row is cut into Patches. A Patch is up to one vector of neighbouring outputs whose
// sources lie so close together that one load, the window, holds them all. A permute then moves
// each source to its output's lane. A Patch's entries are the vectors that this needs: for each
// tap, the place of each lane's source within the window, and its weight.
//
// A Patch stores a whole vector even if it computes fewer outputs, and the next Patch overwrites
// the spare ones. So a kernel must take the Patches of a row in order.
#pragma once

#include "kernels/kernel.hpp"

namespace respool {

// All its figures count bytes, and its offsets count from the tile's edge.
struct Patch {
  std::int32_t dst_offset;
  std::int32_t stored;  // Less than a vector only at the end of a row.
  // At a whole-number ratio the same entries serve several times, this much further on each time.
  std::int32_t repeats = 1;
  std::int32_t src_advance = 0;
  std::int32_t dst_advance = 0;
};

// The Patches of one tile's rows.
struct PatchRow {
  std::int64_t count;
  const Patch* list;
  const std::int32_t* starts;  // The offset of each load of each Patch.
  const std::byte* entries;
};

// The Patches of a whole axis.
struct Patches {
  std::int64_t taps = 1;
  std::int64_t loads = 1;  // For each Patch. Each serves an equal share of its taps.
  // The elements in each load. They are fewer than a window only if the source's rows are that
  // short, and the load then needs a mask.
  std::int64_t loaded = 0;
  std::int64_t entry_bytes = 0;  // For each Patch.
  // Tile t of the axis has Patches [first[t], first[t + 1]).
  const std::int32_t* first = nullptr;
  const Patch* list = nullptr;
  const std::int32_t* starts = nullptr;
  const std::byte* entries = nullptr;

  [[nodiscard]] PatchRow of(const Block& block) const {
    const std::int32_t* own = first + block.columns.range->tile;
    return {own[1] - own[0], list + own[0], starts + own[0] * loads,
            entries + own[0] * entry_bytes};
  }
};

}  // namespace respool
