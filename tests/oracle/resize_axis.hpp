// What a resize does to one axis: its length, and the samples behind each output.
#pragma once

#include <cstdint>
#include <vector>

#include "tests/oracle/families.hpp"
#include "tests/oracle/rational.hpp"

namespace respool::oracle {

struct ResizeAxis {
  std::int64_t n = 0;
  std::int64_t m = 0;
  Rational s = 1;
  Rational start = 0;
  Rational end = 1;

  [[nodiscard]] bool copied() const { return s == 1 && start == 0 && end == 1; }
};

std::vector<ResizeAxis> resize_axes(const Resize& op, const Dims& input_shape);

// An output that a crop places outside the input has an empty window.
Windows resize_windows(const Resize& op, const ResizeAxis& axis);

}  // namespace respool::oracle
