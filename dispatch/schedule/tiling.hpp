// A tile is a box of outputs that goes through all passes while its buffers stay in cache. Tiles
// are independent, so they are also what threads share out.
#pragma once

#include <cstdint>

#include "dispatch/schedule/route.hpp"

namespace respool {

struct AxisTiling {
  std::int64_t outputs = 1;  // In each tile but the last.
  std::int64_t tiles = 1;
  std::int64_t inputs = 0;  // The most that a tile needs.
  // Each tile's range, if it takes a search through a filter.
  const Range* ranges = nullptr;
};

using Tiling = PerAxis<AxisTiling>;

Needs needs_of(const Job& job, const Pass& pass);

// A tile's outputs on each axis. Any larger tile would be legal too.
using TileShape = PerAxis<std::int64_t>;

TileShape choose_tile_shape(const Job& job, Route route);

Status cut_into_tiles(const Axes& axes, const TileShape& shape, Arena& arena, Tiling& tiling);

Range tile_range(const Axis& axis, const AxisTiling& tiling, std::int64_t tile);

}  // namespace respool
