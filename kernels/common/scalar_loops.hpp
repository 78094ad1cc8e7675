// What the scalar kernels of several families share: the loop over a block's elements, and the
// maximum and the sum whose bits the vector kernels reproduce.
#pragma once

#include <type_traits>

#include "kernels/common/elements.hpp"
#include "kernels/kernel.hpp"

namespace respool::scalar {

// Calls `visit(src, dst, row, column)` on each element.
template <class Visit>
void for_each_element(const Block& block, Visit visit) {
  const Loop rows = block.rows;
  const Loop columns = block.columns;
  for (std::int64_t y = 0; y < rows.count; ++y) {
    const std::byte* src = block.src + rows.src_offset(y);
    std::byte* dst = block.dst + y * rows.dst_stride;
    for (std::int64_t x = 0; x < columns.count; ++x) {
      visit(src + columns.src_offset(x), dst + x * columns.dst_stride, y, x);
    }
  }
}

template <class Work>
constexpr Work kLowest = std::is_integral_v<Work> ? std::numeric_limits<Work>::lowest()
                                                  : -std::numeric_limits<Work>::infinity();

template <class Work>
bool beats(Work value, Work best) {
  return !std::isnan(best) && !(value <= best);
}

// Only float32 is fused: not every C library has an exact fused multiply-add for float64.
template <class Work>
Work add_product(Work sum, Work value, Work weight) {
  if constexpr (std::is_same_v<Work, float>) return fused_multiply_add(value, weight, sum);
  return sum + value * weight;
}

// Adds up the blocks of a long sum.
template <class Work>
class Total {
 public:
  void add(Work block) {
    const double sum = sum_ + block;
    // float64 has no wider type to add in, so it keeps what each addition drops.
    if (std::is_same_v<Work, double> && std::isfinite(sum)) {
      dropped_ += std::fabs(sum_) >= std::fabs(block) ? (sum_ - sum) + block : (block - sum) + sum_;
    }
    sum_ = sum;
  }
  [[nodiscard]] Work value() const { return static_cast<Work>(sum_ + dropped_); }

 private:
  double sum_ = 0;
  double dropped_ = 0;
};

// `add(sum, t)` returns `sum` plus term t.
template <class Work, class Add>
Work sum_in_blocks(std::int64_t count, Add add) {
  Total<Work> total;
  for (std::int64_t begin = 0; begin < count; begin += kSumBlock) {
    Work sum = 0;
    for (std::int64_t t = begin; t < std::min(begin + kSumBlock, count); ++t) sum = add(sum, t);
    total.add(sum);
  }
  return total.value();
}

}  // namespace respool::scalar
