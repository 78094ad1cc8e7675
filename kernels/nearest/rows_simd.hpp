// What the kernels that take a few rows along together share.
#pragma once

#include "kernels/simd/pieces.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::nearest::RESPOOL_TARGET {

// The rows of plane p from row y. If the block ends first, its last row takes the spare places.
template <int kRows>
HWY_INLINE void list_picked_rows(const Block& block, std::int64_t p, std::int64_t y,
                                 const std::byte* (&src)[kRows], std::byte* (&dst)[kRows]) {
  unrolled<kRows>([&](int r) RESPOOL_BODY {
    const std::int64_t row = std::min(y + r, block.rows.count - 1);
    src[r] = block.src + block.planes.src_offset(p) + block.rows.src_offset(row);
    dst[r] = block.dst + p * block.planes.dst_stride + row * block.rows.dst_stride;
  });
}

}  // namespace respool::nearest::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
