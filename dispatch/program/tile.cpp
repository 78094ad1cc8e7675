#include "dispatch/program/tile.hpp"

#include <algorithm>
#include <cstring>
#include <new>

namespace respool {
namespace {

// The windows of a tile: a Run for each at a border, and one for all those between.
std::span<const Run> list_runs(const Windows& windows, const Range& range, Run* list) {
  const std::int64_t end = range.out_begin + range.out_count;
  std::size_t count = 0;
  for (std::int64_t j = range.out_begin; j < end; j += list[count++].outputs) {
    Run& run = *new (list + count) Run{windows.at(j)};
    if (!windows.adaptive && run.count == windows.kernel) {
      const std::int64_t room = windows.in_length - windows.span() - run.first;
      run.outputs = (end - 1 - j) * windows.stride <= room ? end - j : room / windows.stride + 1;
    }
    if (run.count > 0) run.first -= range.in_begin;
  }
  return {list, count};
}

}  // namespace

Tile::Tile(const Program& program, const Buffers& buffers, std::byte* scratch, std::int64_t number)
    : program_(program),
      scratch_(scratch),
      input_((program.constant ? program.constant : static_cast<const std::byte*>(buffers.input)) +
             program.axes.origin.input),
      output_(static_cast<std::byte*>(buffers.output)),
      indices_(reinterpret_cast<std::byte*>(buffers.indices)),
      dense_input_(input_, program.dense_input_bytes),
      output_offset_(program.axes.origin.output),
      indices_offset_(program.axes.origin.indices),
      first_index_(program.axes.origin.index) {
  for (int axis = axes().last(); axis >= 0; --axis) {
    const std::int64_t tiles = program.tiling[axis].tiles;
    move_to(axis, number == 0 ? 0 : number % tiles);
    if (number != 0) number /= tiles;
  }
}

void Tile::advance() {
  moved_.reset();
  for (int axis = axes().last(); axis >= 0; --axis) {
    if (program_.tiling[axis].tiles == 1) continue;
    const bool wraps = ranges_[axis].tile + 1 == program_.tiling[axis].tiles;
    move_to(axis, wraps ? 0 : ranges_[axis].tile + 1);
    if (!wraps) return;
  }
}

void Tile::clear() {
  if (program_.buffer_bytes > 0) std::memset(scratch_, 0, program_.buffer_bytes);
  moved_.set();
}

void Tile::move_to(int index, std::int64_t tile) {
  const Axis& axis = axes()[index];
  Range range = tile_range(axis, program_.tiling[index], tile);
  const std::int64_t outputs_moved = range.out_begin - ranges_[index].out_begin;
  input_ += (range.in_begin - ranges_[index].in_begin) * axis.in_stride;
  output_offset_ += outputs_moved * axis.out_stride;
  indices_offset_ += outputs_moved * axis.indices_stride;
  if (!axis.folded()) first_index_ += outputs_moved * axis.index_step;
  if (program_.listed[index]) {
    range.runs = list_runs(*axis.windows, range,
                           reinterpret_cast<Run*>(scratch_ + program_.runs_offset[index]));
  }
  ranges_[index] = range;
  moved_.set(index);
}

bool Tile::start(const Loops& loops, Block& block, Counts& counts) const {
  for (int axis = 0; axis < axes().rank; ++axis) {
    counts[axis] = loops.folded[axis] ? ranges_[axis].out_count : ranges_[axis].in_count;
    if (counts[axis] == 0) return false;
  }
  block.src = loops.src.place == Place::input ? input_ : scratch_ + loops.src.offset;
  block.readable = loops.src.place == Place::input
                       ? dense_input_
                       : std::span<const std::byte>(scratch_, program_.buffer_bytes);
  if (loops.dst.place == Place::scratch) {
    block.dst = scratch_ + loops.dst.offset;
  } else {
    block.dst = loops.dst.place == Place::output ? output() : indices_ + indices_offset_;
  }
  block.first_index = first_index_;
  return true;
}

// Runs the innermost `depth` of the outer loops.
void Tile::run_outer(const Traversal& traversal, int depth, Block& block) const {
  if (depth == 0) return traversal.visit(traversal.visitor, block);
  const TileLoop& tile_loop = traversal.loops.outer[depth - 1];
  if (traversal.loops.pooled[tile_loop.axis]) return run_windows(traversal, depth, block);
  const Loop loop = loop_of(tile_loop, traversal.counts);
  const std::byte* src = block.src;
  std::byte* dst = block.dst;
  const std::int64_t index = block.first_index;
  for (std::int64_t i = 0; i < loop.count; ++i) {
    block.src = src + loop.src_offset(i);
    block.dst = dst + i * loop.dst_stride;
    block.first_index = index + i * loop.index_step;
    run_outer(traversal, depth - 1, block);
  }
  block.src = src;
  block.dst = dst;
  block.first_index = index;
}

// An outer loop over a pooled axis: each turn multiplies the outer taps by its window.
void Tile::run_windows(const Traversal& traversal, int depth, const Block& outer) const {
  const TileLoop& tile_loop = traversal.loops.outer[depth - 1];
  const Loop& loop = tile_loop.loop;
  const Range& range = ranges_[tile_loop.axis];
  const Windows& windows = *axes()[tile_loop.axis].windows;
  std::array<OuterTap, kMostFusedTaps> taps;
  Block block = outer;
  for (std::int64_t i = 0; i < range.out_count; ++i) {
    const Window window = windows.at(range.out_begin + i);
    std::size_t count = 0;
    for (const OuterTap& tap : outer.outer_taps) {
      for (std::int64_t t = 0, source = window.first; t < window.count;
           ++t, source += windows.dilation) {
        taps[count++] = {tap.offset + (source - range.in_begin) * loop.src_stride,
                         tap.position + source * loop.index_step};
      }
    }
    block.outer_taps = {taps.data(), count};
    block.divisor = outer.divisor * static_cast<double>(window.divisor);
    block.dst = outer.dst + i * loop.dst_stride;
    run_outer(traversal, depth - 1, block);
  }
}

}  // namespace respool
