// A tile is a box of outputs that goes through all passes while its stages stay in cache. Tiles
// are independent, so they are also what threads share out.
#pragma once

#include <cstdint>

#include "dispatch/route.hpp"

namespace respool {

// The part of an axis that a tile covers.
struct Range {
  std::int64_t in_begin = 0;
  std::int64_t in_count = 0;
  std::int64_t out_begin = 0;
  std::int64_t out_count = 0;
};

struct AxisTiling {
  std::int64_t outputs = 1;  // In each tile but the last.
  std::int64_t tiles = 1;
  // The most inputs that a tile needs. Zero if the fold reads the input in place, by its table.
  std::int64_t inputs = 0;
  // Each tile's range, if it takes a search through a filter.
  const Range* ranges = nullptr;
};

using Tiling = PerAxis<AxisTiling>;

Status choose_tiling(const Job& job, const Route& route, Arena& arena, Tiling& tiling);

Range tile_range(const Axis& axis, const AxisTiling& tiling, std::int64_t tile);

// The length of a row that holds the windows of `outputs` outputs, padding included.
inline std::int64_t padded_length(const Windows& windows, std::int64_t outputs) {
  return (outputs - 1) * windows.stride + windows.span();
}

}  // namespace respool
