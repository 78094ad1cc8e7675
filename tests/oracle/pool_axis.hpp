// What a pool does to one spatial axis.
#pragma once

#include <cstdint>
#include <vector>

#include "tests/oracle/families.hpp"

namespace respool::oracle {

struct PoolAxis {
  std::int64_t n = 0;
  std::int64_t m = 0;
  // Global pooling is adaptive pooling to one output. Neither reads the fields below.
  bool adaptive = false;
  std::int64_t kernel = 1;
  std::int64_t stride = 1;
  std::int64_t dilation = 1;
  std::int64_t begin = 0;
  std::int64_t end = 0;

  [[nodiscard]] std::int64_t span() const { return (kernel - 1) * dilation + 1; }
  // The real elements of each window.
  [[nodiscard]] Windows windows() const;
  // The taps of window `j` that fall in the input or its padding.
  [[nodiscard]] std::int64_t padded_taps(std::int64_t j) const;
};

std::vector<PoolAxis> pool_axes(const Operator& op, const Dims& input_shape);

}  // namespace respool::oracle
