// Cubic interpolation of float32 planes whose outputs lie far apart. Each output loads just its own
// four columns, from each of four rows.
#pragma once

#include <algorithm>

#include "kernels/kinds.hpp"

namespace respool {

inline constexpr int kSparseTaps = 4;

// Wider vectors would only take more steps to assemble.
constexpr std::int64_t sparse_lanes(const Vectors& vectors) {
  return std::min<std::int64_t>(vectors.bytes / 4, 8);
}

// One vector of outputs. Output i loads into block i / 4 of vector i % 4.
struct SparseGroup {
  std::int32_t starts[8];  // The first column of each output's load.
  // For each loaded vector, the shuffle of bytes that puts its blocks' taps in order.
  std::uint8_t picks[4][32];
  float weights[kSparseTaps][8];
};

struct Sparse {
  const Filter* across = nullptr;
  // They cover a whole row, and the last may overlap the one before.
  const SparseGroup* groups = nullptr;
  std::int64_t rows_ahead = 0;  // Which source rows to prefetch, if any.
};

}  // namespace respool
