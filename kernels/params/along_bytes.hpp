// Interpolation within rows of 8-bit samples, by a filter in fixed point that adds in 32 bits. Each
// lane picks two neighbouring taps from a window of the row, and further pairs from later windows.
// The columns are outputs.
#pragma once

#include "kernels/params/weigh_bytes.hpp"

namespace respool {

// The outputs that one window feeds: one for each 16 bits of an entry, or fewer. Offsets count
// elements from the tile's edge. The next Pick may overwrite the end of what this one stores.
struct Pick {
  std::int32_t src_offset;
  std::int32_t dst_offset;
  std::int32_t stored;
};

// How many source rows share each load of the table.
inline constexpr int kRowsAtOnce = 4;

struct AlongBytes : Conversion {
  FixedPoint fixed{};
  std::int64_t pairs = 1;
  // 16, the target's byte window, or with Vectors::joins_windows twice that.
  std::int64_t window_bytes = 0;
  std::int64_t pixel = 1;  // Elements in a column.
  // Tile t of the axis has Picks [first[t], first[t + 1]).
  const std::int32_t* first = nullptr;
  const Pick* picks = nullptr;
  // Entries as long as a window, up to the target's. Each Pick has two of bytes' places, and two of
  // weights for each pair. Of every eight outputs, four are in the first of those two and four in
  // the second. Without Vectors::adds_pairs, each has one tap of all eight instead.
  const std::byte* entries = nullptr;
  // If set, the rows are folded too, by a filter that rounds each product and has as many taps as
  // the pairs do.
  const Filter* across = nullptr;
  // Whether to prefetch a little further along the same source rows, rather than the next ones.
  bool fetches_within_rows = false;
};

}  // namespace respool
