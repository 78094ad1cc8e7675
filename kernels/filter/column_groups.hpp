// How the scalar filters cover a block. They fold a group of columns at a time, which share each
// tap's weight and keep sums of their own.
#pragma once

#include "kernels/common/elements.hpp"
#include "kernels/kernel.hpp"

namespace respool::filter::scalar {

// Columns that are contiguous on both sides, whose loops a compiler can vectorise. They come in
// whole runs, so that those loops need no remainder.
struct DenseColumns {
  static constexpr std::int64_t kRun = 16;
  static constexpr std::int64_t kMost = 16 * kRun;
  std::uint8_t runs;

  [[nodiscard]] std::int64_t count() const { return runs * kRun; }
  static std::int64_t src(std::int64_t x, std::int64_t size) { return x * size; }
  static std::int64_t dst(std::int64_t x, std::int64_t size) { return x * size; }
};

// Columns with any strides, whose sums stay in registers. If a block has too few, the last repeats.
struct SpreadColumns {
  static constexpr std::int64_t kMost = 4;
  std::array<std::int64_t, kMost> src_offsets;
  std::array<std::int64_t, kMost> dst_offsets;

  static constexpr std::int64_t count() { return kMost; }
  [[nodiscard]] std::int64_t src(std::int64_t x, std::int64_t /*size*/) const {
    return src_offsets[x];
  }
  [[nodiscard]] std::int64_t dst(std::int64_t x, std::int64_t /*size*/) const {
    return dst_offsets[x];
  }
};

// Calls `fold(group, src, dst, output)` for each group of columns and each output along the rows,
// in the order that follows memory. The last group overlaps its neighbour. Without `kDense`, all
// groups are SpreadColumns.
template <bool kDense = true, class Fold>
void for_each_group(const Block& block, const Conversion& types, const Fold& fold) {
  const Loop columns = block.columns;
  const Loop rows = block.rows;
  const auto visit = [&](const auto& group, std::int64_t x, std::int64_t j) {
    x = std::max<std::int64_t>(std::min(x, columns.count - group.count()), 0);
    fold(group, block.src + x * columns.src_stride,
         block.dst + x * columns.dst_stride + j * rows.dst_stride, rows.range->out_begin + j);
  };
  if (kDense && columns.count >= DenseColumns::kRun &&
      columns.src_stride == bytes_of(types.src_type) &&
      columns.dst_stride == bytes_of(types.dst_type)) {
    for (std::int64_t j = 0; j < rows.count; ++j) {
      DenseColumns group{};
      for (std::int64_t x = 0; x < columns.count; x += group.count()) {
        group.runs = std::clamp(columns.count - x, group.kRun, group.kMost) / group.kRun;
        if constexpr (kDense) visit(group, x, j);
      }
    }
    return;
  }
  SpreadColumns group{};
  for (std::int64_t x = 0; x < group.count(); ++x) {
    group.src_offsets[x] = std::min(x, columns.count - 1) * columns.src_stride;
    group.dst_offsets[x] = std::min(x, columns.count - 1) * columns.dst_stride;
  }
  for (std::int64_t x = 0; x < columns.count; x += group.count()) {
    for (std::int64_t j = 0; j < rows.count; ++j) visit(group, x, j);
  }
}

}  // namespace respool::filter::scalar
