// Reads Resize's sizes, scales, axes and roi into exact facts about each axis.
#pragma once

#include <array>
#include <cstdint>

#include "respool/operators.hpp"
#include "tables/fraction.hpp"

namespace respool {

struct ResizeAxis {
  std::int64_t in_length = 0;
  std::int64_t out_length = 0;
  // Zero when it is too small to hold.
  Fraction scale{1, 1};
  Fraction roi_start{0, 1};
  Fraction roi_end{1, 1};

  [[nodiscard]] bool copied() const {
    return scale.is_one() && in_length == out_length && roi_start.numerator == 0 &&
           roi_end.is_one();
  }
};

using ResizeAxes = std::array<ResizeAxis, kMaxRank>;

Status read_resize_axes(const Resize& op, const Dims& input_shape, ResizeAxes& axes);

}  // namespace respool
