// MaxUnpool where the windows tile the output, so that each input has a cell of it to itself:
//
//   out[place] = in[x] if indices[x] == place, and otherwise 0, for each place in the cell of x
//
// Whole cells are written in memory order, and nothing is scattered. A Block's columns and rows are
// inputs, and its outer taps are the rows of one cell. `first_index` and the index steps give each
// cell's first index, which is below 2^31.
#pragma once

#include "kernels/finders.hpp"

namespace respool::unpool {

// A row has at least this many columns.
inline constexpr std::int64_t kFewestSpreadColumns = 8;

struct CellRows {
  std::int64_t width = 1;  // Of a cell, along the columns: 1 or 2.
  std::int64_t columns = 0;
  const std::byte* indices = nullptr;  // The block's, contiguous along the columns.
  std::int64_t index_row_stride = 0;
};

// Sets `*found` if an index lies outside its cell. It reads no values, and writes no output.
struct Strays : CellRows {
  bool* found = nullptr;
};

// Writes whole cells: the input where its index says, and zeros around it.
struct Spread : CellRows {
  std::int64_t element_bytes = 4;  // 1, 2 or 4.
  bool streams_dst = false;
};

RESPOOL_VECTOR_KERNELS(Strays)
RESPOOL_VECTOR_KERNELS(Spread)

}  // namespace respool::unpool
