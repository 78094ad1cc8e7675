// A Program is a Route with everything fixed: tiles, strides, loops, packed tables and kernels.
// A plan has one, and one more for each box of extrapolated outputs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "dispatch/tiling.hpp"
#include "kernels/kernel.hpp"

namespace respool {

// A loop over one axis of the tile and any dense axes inside it.
struct TileLoop {
  int axis = kNoAxis;
  std::int64_t factor = 1;  // Turns for each step of `axis`.
  Loop loop{};
};

struct Operand {
  Place place = Place::scratch;
  std::ptrdiff_t offset = 0;  // In scratch.
  PerAxis<std::ptrdiff_t> strides{};
};

struct Pass {
  Kernel kernel = nullptr;
  Kernel kernel_without_nan = nullptr;
  bool vectorized = false;
  Setup setup{};
  int axis = kNoAxis;
  AxisSet outer_axes{};  // Pooled as well, by the executor's loops.
  AxisSet folded{};      // The axes whose loops count outputs.
  Operand src{};
  Operand dst{};
  // The kernel runs these loops, and the executor the rest, innermost first.
  TileLoop columns{};
  TileLoop rows{};
  TileLoop planes{};
  int outer_count = 0;
  PerAxis<TileLoop> outer{};
  // The tile is cut along these axes wherever a finishing pass's constants change.
  AxisSet split{};
  // Unless the kernel has them for each column of this axis.
  int tabled_axis = kNoAxis;
  // The axis whose padding `dst` holds, and the size of its buffer in rows.
  int padded_axis = kNoAxis;
  std::int64_t padded_rows = 0;
  std::ptrdiff_t padded_pitch = 0;
};

struct Program {
  Axes axes{};
  Tiling tiling{};
  std::int64_t tile_count = 1;
  std::span<const Pass> passes{};

  // If set, it is read instead of the caller's input.
  const std::byte* constant = nullptr;
  std::ptrdiff_t output_offset = 0;

  std::int64_t scratch_size = 0;
  // Where scratch holds the Runs of a tile's windows, or -1 for an axis that needs none.
  PerAxis<std::ptrdiff_t> runs_offset{};

  // Fills padding with `identity`.
  Kernel fill = nullptr;
  std::array<std::byte, 4> identity{};

  // Roughly the bytes that its kernels load and store.
  double work = 0;
  std::int64_t task_count = 1;
  const Program* next = nullptr;
};

// The programs that compute a non-empty output, as a list in `arena`.
Status compile(const Problem& problem, const Layouts& layouts, const KernelSet& kernels,
               Arena& arena, const Program*& programs);

}  // namespace respool
