#include "dispatch/execute.hpp"

#include <algorithm>

#include "tables/types.hpp"

namespace respool {
namespace {

// The product of the windows' sizes over the axes visited so far.
struct Terms {
  double count = 1;
  double divisor = 1;
};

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

class Executor {
 public:
  Executor(const Program& program, const Buffers& buffers, std::byte* scratch, std::int64_t tile)
      : program_(program),
        axes_(program.axes),
        scratch_(scratch),
        input_(program.constant ? program.constant : static_cast<const std::byte*>(buffers.input)),
        output_(static_cast<std::byte*>(buffers.output) + program.output_offset),
        indices_(reinterpret_cast<std::byte*>(buffers.indices)) {
    for (int axis = axes_.rank - 1; axis >= 0; --axis) {
      const std::int64_t tiles = program.tiling[axis].tiles;
      move_to(axis, tile == 0 ? 0 : tile % tiles);
      if (tile != 0) tile /= tiles;
    }
  }

  void advance() {
    for (int axis = axes_.rank - 1; axis >= 0; --axis) {
      if (program_.tiling[axis].tiles == 1) continue;
      const bool wraps = tiles_[axis] + 1 == program_.tiling[axis].tiles;
      move_to(axis, wraps ? 0 : tiles_[axis] + 1);
      if (!wraps) return;
    }
  }

  void run_tile() {
    std::byte found_nan{1};
    for (const Pass& pass : program_.passes) {
      Block block;
      block.src = pass.src.place == Place::input ? input_ : scratch_ + pass.src.offset;
      if (pass.setup.shape == Shape::find_nan) {
        found_nan = std::byte{0};
        block.dst = &found_nan;
      } else {
        block.dst = destination(pass);
      }
      kernel_ = found_nan == std::byte{0} ? pass.kernel_without_nan : pass.kernel;
      run_pass(pass, block);
    }
    moved_.reset();
  }

 private:
  void move_to(int index, std::int64_t tile) {
    const Axis& axis = axes_[index];
    const Range range = tile_range(axis, program_.tiling[index], tile);
    const std::int64_t outputs_moved = range.out_begin - ranges_[index].out_begin;
    input_ += (range.in_begin - ranges_[index].in_begin) * axis.in_stride;
    output_ += outputs_moved * axis.out_stride;
    indices_offset_ += outputs_moved * axis.indices_stride;
    if (!axis.folded()) first_index_ += outputs_moved * axis.index_step;
    if (axis.is_channel) first_channel_ = range.out_begin;
    ranges_[index] = range;
    tiles_[index] = tile;
    moved_.set(index);
    if (program_.runs_offset[index] >= 0) {
      runs_[index] = list_runs(*axis.windows, range,
                               reinterpret_cast<Run*>(scratch_ + program_.runs_offset[index]));
    }
  }

  std::byte* destination(const Pass& pass) {
    if (pass.dst.place == Place::output) return output_;
    if (pass.dst.place == Place::indices) return indices_ + indices_offset_;
    std::byte* buffer = scratch_ + pass.dst.offset;
    return pass.padded_axis == kNoAxis ? buffer : pad_rows(pass, buffer);
  }

  // Fills the padding, unless the last tile left it in place. Returns where real elements begin.
  std::byte* pad_rows(const Pass& pass, std::byte* buffer) {
    const Range& range = ranges_[pass.padded_axis];
    const Windows& windows = *axes_[pass.padded_axis].windows;
    const std::ptrdiff_t stride = pass.dst.strides[pass.padded_axis];
    const std::int64_t length = padded_length(windows, range.out_count);
    const std::int64_t lead =
        std::clamp<std::int64_t>(range.in_begin - windows.start(range.out_begin), 0, length);
    const auto fill = [&](std::int64_t begin, std::int64_t end) {
      if (begin == end || !moved_[pass.padded_axis]) return;
      const std::int64_t size = bytes_of(pass.setup.dst_type);
      program_.fill({.src = program_.identity.data(),
                     .dst = buffer + begin * stride,
                     .rows = {.count = pass.padded_rows, .dst_stride = pass.padded_pitch},
                     .columns = {.count = (end - begin) * stride / size, .dst_stride = size}},
                    {.src_type = pass.setup.dst_type});
    };
    fill(0, lead);
    fill(lead + range.in_count, length);
    return buffer + lead * stride;
  }

  void run_pass(const Pass& pass, Block& block) {
    for (int axis = 0; axis < axes_.rank; ++axis) {
      counts_[axis] = pass.folded[axis] ? ranges_[axis].out_count : ranges_[axis].in_count;
      if (counts_[axis] == 0) return;
    }
    if (pass.axis != kNoAxis) {
      block.tile = tiles_[pass.axis];
      block.first_input = ranges_[pass.axis].in_begin;
      block.first_output = ranges_[pass.axis].out_begin;
      block.runs = runs_[pass.axis];
    }
    block.first_column = ranges_[axes_.rank - 1].in_begin;
    block.first_index = first_index_;
    block.first_channel = first_channel_;
    if (pass.setup.shape == Shape::map) {
      split(pass, block, 0, {});
    } else {
      run_loops(pass, block);
    }
  }

  // Cuts the tile into boxes over which a finishing pass's constants hold.
  void split(const Pass& pass, const Block& whole, int axis, Terms terms) {
    for (; axis < axes_.rank && !pass.split[axis]; ++axis) {
      if (const Windows* windows = axes_[axis].windows; windows && axis != pass.tabled_axis) {
        terms.count *= static_cast<double>(windows->kernel);
        terms.divisor *= static_cast<double>(windows->kernel);
      }
    }
    if (axis == axes_.rank) return finish_box(pass, whole, terms);
    std::int64_t begin = 0;
    const auto descend = [&](std::int64_t count, Terms product) {
      Block box = whole;
      box.src += begin * pass.src.strides[axis];
      box.dst += begin * pass.dst.strides[axis];
      if (axes_[axis].is_channel) box.first_channel += begin;
      counts_[axis] = count;
      begin += count;
      split(pass, box, axis + 1, product);
    };
    while (axes_[axis].is_channel && begin < ranges_[axis].out_count) descend(1, terms);
    for (const Run& run : runs_[axis]) {
      descend(run.outputs, {terms.count * static_cast<double>(run.count),
                            terms.divisor * static_cast<double>(run.divisor)});
    }
  }

  void finish_box(const Pass& pass, Block box, Terms terms) {
    box.divisor = std::max(terms.divisor, 1.0);
    box.offset = terms.count * pass.setup.quantization.x_zero_point;
    if (pass.tabled_axis != kNoAxis) box.first_output = ranges_[pass.tabled_axis].out_begin;
    run_loops(pass, box);
  }

  [[nodiscard]] Loop loop_of(const TileLoop& tile_loop) const {
    Loop loop = tile_loop.loop;
    if (tile_loop.axis == kNoAxis) return loop;
    loop.count = counts_[tile_loop.axis] * tile_loop.factor;
    if (loop.picks != nullptr) loop.picks += ranges_[tile_loop.axis].out_begin;
    return loop;
  }

  void run_loops(const Pass& pass, Block& block) const {
    block.columns = loop_of(pass.columns);
    block.rows = loop_of(pass.rows);
    block.planes = loop_of(pass.planes);
    run_outer(pass, pass.outer_count, block);
  }

  // Runs the innermost `depth` of the outer loops.
  void run_outer(const Pass& pass, int depth, Block& block) const {
    if (depth == 0) return kernel_(block, pass.setup);
    const TileLoop& tile_loop = pass.outer[depth - 1];
    if (pass.outer_axes[tile_loop.axis]) return run_windows(pass, depth, block);
    const Loop loop = loop_of(tile_loop);
    const std::byte* src = block.src;
    std::byte* dst = block.dst;
    const std::int64_t index = block.first_index;
    for (std::int64_t i = 0; i < loop.count; ++i) {
      block.src = src + loop.src_offset(i);
      block.dst = dst + i * loop.dst_stride;
      block.first_index = index + i * loop.index_step;
      run_outer(pass, depth - 1, block);
    }
    block.src = src;
    block.dst = dst;
    block.first_index = index;
  }

  // An outer loop over a pooled axis: each turn multiplies the outer taps by its window.
  void run_windows(const Pass& pass, int depth, const Block& outer) const {
    const TileLoop& tile_loop = pass.outer[depth - 1];
    const Loop& loop = tile_loop.loop;
    const Range& range = ranges_[tile_loop.axis];
    const Windows& windows = *axes_[tile_loop.axis].windows;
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
      run_outer(pass, depth - 1, block);
    }
  }

  const Program& program_;
  const Axes& axes_;
  std::byte* scratch_;
  // The corner of the current tile.
  const std::byte* input_;
  std::byte* output_;
  std::byte* indices_;
  std::ptrdiff_t indices_offset_ = 0;
  std::int64_t first_index_ = 0;
  std::int64_t first_channel_ = 0;
  PerAxis<std::int64_t> tiles_{};
  PerAxis<Range> ranges_{};
  PerAxis<std::span<const Run>> runs_{};
  AxisSet moved_;  // Since the last tile.
  // Of the current pass.
  PerAxis<std::int64_t> counts_{};
  Kernel kernel_ = nullptr;
};

}  // namespace

void execute(const Program& program, std::int64_t first_tile, std::int64_t end_tile,
             const Buffers& buffers, std::byte* scratch) {
  Executor executor(program, buffers, scratch, first_tile);
  executor.run_tile();
  for (std::int64_t tile = first_tile + 1; tile < end_tile; ++tile) {
    executor.advance();
    executor.run_tile();
  }
}

}  // namespace respool
