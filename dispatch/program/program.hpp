// A Program is a route with everything fixed: tiles, strides, loops, packed tables and kernels.
// A plan has one for each Part, and one more for each box of extrapolated outputs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "dispatch/program/writer.hpp"
#include "dispatch/schedule/tiling.hpp"
#include "kernels/kernel.hpp"
#include "tables/float_guard.hpp"

namespace respool {

class Tile;

// A loop over one axis of the tile and any dense axes inside it.
struct TileLoop {
  int axis = kNoAxis;
  std::int64_t factor = 1;  // Turns for each step of `axis`.
  Loop loop{};
};

// The corner of a tile in one of its buffers.
struct Operand {
  Place place = Place::scratch;
  std::int64_t offset = 0;  // In scratch.
};

// How a pass covers a tile with blocks.
struct Loops {
  Operand src{};
  Operand dst{};
  AxisSet folded{};  // The axes whose loops count outputs.
  // The kernel runs these loops, and the Tile the outer ones, innermost first.
  TileLoop columns{};
  TileLoop rows{};
  TileLoop planes{};
  int outer_count = 0;
  PerAxis<TileLoop> outer{};
  AxisSet pooled{};        // The outer loops whose windows become a block's outer taps.
  bool contiguous = true;  // Whether the columns suit a vector kernel.
};

// A kernel with its parameters and loops. Most passes are one Call.
struct Call {
  virtual void run(const Tile& tile) const = 0;

  Loops loops{};
  const char* name = "";
  const char* variant = nullptr;
  AxisSet folds{};
  bool vectorized = false;
  const Call* next = nullptr;
};

// Mends the outputs of a tile that its kernels could not compute.
struct Repair {
  virtual void run(const Tile& tile) const = 0;
};

struct Program {
  [[nodiscard]] bool is_vectorized() const;
  // Such as "filter/horizontal 3, filter/vertical 2". The numbers after a pass are its axes, and a
  // Variant follows its kind after a colon.
  void describe_calls(Writer& out) const;

  Axes axes{};
  Tiling tiling{};
  std::int64_t tile_count = 1;
  const Call* calls = nullptr;

  // If set, it is read instead of the caller's input.
  const std::byte* constant = nullptr;
  // The size of the input if it has no gaps or reversed axes, else zero.
  std::size_t dense_input_bytes = 0;

  // Scratch holds the buffers, and then the Runs of the `listed` axes.
  std::int64_t buffer_bytes = 0;
  std::int64_t scratch_size = 0;
  AxisSet listed{};
  PerAxis<std::int64_t> runs_offset{};

  // If set, a tile is right after its quick kernels unless they raised this flag.
  std::optional<FloatFlag> watched{};
  const Repair* repair = nullptr;
  // Whether some Call may store past the caches.
  bool overflows_caches = false;

  // Roughly the bytes that its kernels load and store.
  double work = 0;
  std::int64_t task_count = 1;
  const Program* next = nullptr;
};

}  // namespace respool
