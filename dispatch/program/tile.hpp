// A Tile is where a running program stands: a range on each axis, and the addresses there.
#pragma once

#include <array>

#include "dispatch/program/program.hpp"

namespace respool {

// The turns of the loop over each axis.
using Counts = PerAxis<std::int64_t>;

class Tile {
 public:
  Tile(const Program& program, const Buffers& buffers, std::byte* scratch, std::int64_t number);
  // A tile that goes to `corner` instead of its place in the output, with the output's strides. It
  // cannot advance.
  Tile(const Program& program, const Buffers& buffers, std::byte* scratch, std::int64_t number,
       std::byte* corner)
      : Tile(program, buffers, scratch, number) {
    output_ = corner;
    output_offset_ = 0;
  }

  void advance();
  // Zeroes the buffers in scratch.
  void clear();

  [[nodiscard]] const Axes& axes() const { return program_.axes; }
  [[nodiscard]] const Range& range(int axis) const { return ranges_[axis]; }
  // False if what the last tile left in scratch for this axis still holds.
  [[nodiscard]] bool moved(int axis) const { return moved_[axis]; }
  [[nodiscard]] std::byte* scratch() const { return scratch_; }
  // The tile's corner in the caller's tensors.
  [[nodiscard]] const std::byte* input() const { return input_; }
  [[nodiscard]] std::byte* output() const { return output_ + output_offset_; }

  // Sets a pass's first block and its counts. False if the pass has nothing to do here.
  bool start(const Loops& loops, Block& block, Counts& counts) const;

  // Calls `visit(block)` for each block of the box that starts at `block`.
  template <class Visit>
  void for_each_block(const Loops& loops, Block& block, const Counts& counts,
                      const Visit& visit) const {
    block.columns = loop_of(loops.columns, counts);
    block.rows = loop_of(loops.rows, counts);
    block.planes = loop_of(loops.planes, counts);
    if (loops.outer_count == 0) return visit(block);
    run_outer(
        {loops, counts, &visit,
         [](const void* erased, const Block& each) { (*static_cast<const Visit*>(erased))(each); }},
        loops.outer_count, block);
  }

  // False while the tile tries its quick kernels.
  bool careful = true;

 private:
  struct Traversal {
    const Loops& loops;
    const Counts& counts;
    const void* visitor;
    void (*visit)(const void* visitor, const Block& block);
  };

  [[nodiscard]] Loop loop_of(const TileLoop& tile_loop, const Counts& counts) const {
    Loop loop = tile_loop.loop;
    if (tile_loop.axis == kNoAxis) return loop;
    loop.count = counts[tile_loop.axis] * tile_loop.factor;
    loop.range = &ranges_[tile_loop.axis];
    if (loop.picks != nullptr) loop.picks += loop.range->out_begin;
    return loop;
  }

  void move_to(int index, std::int64_t tile);
  void run_outer(const Traversal& traversal, int depth, Block& block) const;
  void run_windows(const Traversal& traversal, int depth, const Block& outer) const;

  const Program& program_;
  std::byte* scratch_;
  // The tile's corner.
  const std::byte* input_;
  std::byte* output_;
  std::byte* indices_;
  std::span<const std::byte> dense_input_;
  std::int64_t output_offset_;
  std::int64_t indices_offset_;
  std::int64_t first_index_;
  PerAxis<Range> ranges_{};
  AxisSet moved_;
};

// The Call of a pass that does nothing but run its kernel on each block.
template <class Params>
struct KernelCall : Call {
  KernelCall() = default;
  KernelCall(const Loops& own_loops, const Params& own_params) : params(own_params) {
    loops = own_loops;
  }

  void run(const Tile& tile) const override {
    Block block;
    Counts counts;
    if (tile.start(loops, block, counts)) run_box(tile, block, counts, params);
  }

  void run_box(const Tile& tile, Block& block, const Counts& counts, const Params& own) const {
    const Kernel<Params> chosen = tile.careful ? kernel : quick_kernel;
    tile.for_each_block(loops, block, counts, [&](const Block& each) { chosen(each, own); });
  }

  Params params{};
  Kernel<Params> kernel = nullptr;
  // For a tile's first try, if the program watches a flag.
  Kernel<Params> quick_kernel = nullptr;
};

}  // namespace respool
