#include "dispatch/unpool/cells.hpp"

#include <cstdlib>

#include "dispatch/program/find_kernel.hpp"
#include "dispatch/sort.hpp"

namespace respool::unpool {
namespace {

// The axis along which all three tensors are contiguous, if the kernels take its cells.
std::optional<std::size_t> axis_for_lanes(const Layouts& layouts, const Dims& cell) {
  for (std::size_t i = 0; i < cell.size(); ++i) {
    // Neighbours in a row of a cell must have neighbouring indices.
    const std::int64_t widest = i + 1 == cell.size() ? 2 : 1;
    if (layouts.input.shape[i] >= kFewestSpreadColumns && cell[i] <= widest &&
        layouts.input.strides[i] == 1 && layouts.indices->strides[i] == 1 &&
        layouts.output.strides[i] == 1) {
      return i;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<Cells> Cells::of(const Compiler& compiler, const Problem& problem,
                               const Layouts& layouts) {
  const Dims& cell = problem.cell_shape;
  const std::int64_t size = bytes_of(layouts.input.type);
  const std::optional<std::size_t> lanes_axis = axis_for_lanes(layouts, cell);
  if (compiler.machine.vectors.bytes == 0 || size > 4 || !lanes_axis) return std::nullopt;

  Cells cells;
  cells.covered_ = layouts.input.shape;
  std::int64_t cell_size = 1;
  std::int64_t indexed_size = 1;
  for (std::size_t i = 0; i < cell.size(); ++i) {
    cells.covered_[i] *= cell[i];
    if (cell[i] == 0 || cells.covered_[i] > problem.indexed_shape[i]) return std::nullopt;
    cell_size *= cell[i];
    indexed_size *= problem.indexed_shape[i];
    if (cell_size > kMostFusedTaps || indexed_size > kMostExtent) return std::nullopt;
  }

  cells.list_axes(problem, layouts, *lanes_axis);
  const CellRows rows{.width = cell[*lanes_axis],
                      .columns = cells.columns_.count,
                      .index_row_stride = cells.axes_[cells.axis_count_ - 1].indices_stride};
  const auto output_bytes = static_cast<double>(indexed_size * size);
  cells.params_ = {rows, size, output_bytes > compiler.machine.tuning.unfetched_output_bytes};
  cells.find_strays_ = find_kernel(compiler.target, Strays{rows});
  cells.spread_ = find_kernel(compiler.target, cells.params_);
  return cells;
}

void Cells::list_axes(const Problem& problem, const Layouts& layouts, std::size_t lanes_axis) {
  std::int64_t index_step = 1;
  for (std::size_t i = covered_.size(); i-- > 0; index_step *= problem.indexed_shape[i]) {
    const std::int64_t cell = problem.cell_shape[i];
    const std::int64_t dst_stride = byte_stride(layouts.output, i);
    const Loop loop{layouts.input.shape[i], byte_stride(layouts.input, i), cell * dst_stride,
                    cell * index_step};
    if (i == lanes_axis) {
      columns_ = loop;
      continue;
    }
    if (loop.count > 1) axes_[axis_count_++] = {loop, byte_stride(*layouts.indices, i)};
    for (std::int64_t tap = tap_count_; tap < tap_count_ * cell; ++tap) {
      const OuterTap& before = taps_[tap - tap_count_];
      taps_[tap] = {before.offset + dst_stride, before.position + index_step};
    }
    tap_count_ *= cell;
  }
  axis_count_ = std::max(axis_count_, 1);
  sort_falling(axes_.data(), axis_count_,
               [](const CellAxis& axis) { return std::abs(axis.dst_stride); });
}

template <class Visit>
bool Cells::for_each_block(const Buffers& buffers, const Visit& visit) const {
  const int outer_axes = axis_count_ - 1;
  std::int64_t blocks = 1;
  for (int i = 0; i < outer_axes; ++i) blocks *= axes_[i].count;
  for (std::int64_t number = 0; number < blocks; ++number) {
    Block block{.src = static_cast<const std::byte*>(buffers.input),
                .dst = static_cast<std::byte*>(buffers.output),
                .columns = columns_,
                .rows = static_cast<const Loop&>(axes_[outer_axes]),
                .outer_taps = std::span(taps_).first(tap_count_)};
    const auto* indices = reinterpret_cast<const std::byte*>(buffers.unpool_indices);
    std::int64_t rest = number;
    for (int i = outer_axes; i-- > 0; rest /= axes_[i].count) {
      const std::int64_t turn = rest % axes_[i].count;
      block.src += turn * axes_[i].src_stride;
      block.dst += turn * axes_[i].dst_stride;
      block.first_index += turn * axes_[i].index_step;
      indices += turn * axes_[i].indices_stride;
    }
    if (!visit(block, indices)) return false;
  }
  return true;
}

bool Cells::hold(const Buffers& buffers) const {
  bool found = false;
  Strays strays{static_cast<const CellRows&>(params_), &found};
  return for_each_block(buffers, [&](const Block& block, const std::byte* indices) {
    strays.indices = indices;
    find_strays_(block, strays);
    return !found;
  });
}

void Cells::write(const Buffers& buffers) const {
  Spread params = params_;
  for_each_block(buffers, [&](const Block& block, const std::byte* indices) {
    params.indices = indices;
    spread_(block, params);
    return true;
  });
}

}  // namespace respool::unpool
