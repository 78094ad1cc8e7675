// Reads Resize's attributes into exact facts about each axis.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "respool/operators.hpp"
#include "tables/fraction.hpp"

namespace respool {

// What an axis is to the library that a convention names.
enum class Side { none, depth, height, width };

struct ResizeAxis {
  std::int64_t in_length = 0;
  std::int64_t out_length = 0;  // Before the crop.
  // Zero when it is too small to hold.
  Fraction scale{1, 1};
  Fraction roi_start{0, 1};
  Fraction roi_end{1, 1};
  // A box that is less than the whole axis: as it was given, and its exact start. The denominator
  // of that divides the scale's numerator.
  float box_start = 0;
  float box_end = 0;
  Fraction origin{0, 1};
  std::int64_t crop_begin = 0;
  std::int64_t crop_end = 0;
  Side side = Side::none;
  // The entry of `scales` as that library is given it, or zero.
  double factor = 0;
  // Whether `axes` singles it out, by naming it and leaving out some other.
  bool named = false;

  friend bool operator==(const ResizeAxis&, const ResizeAxis&) = default;

  [[nodiscard]] bool boxed() const { return box_end > 0; }
  [[nodiscard]] bool copied() const {
    return scale.is_one() && (boxed() ? origin.denominator == 1 : in_length == out_length) &&
           roi_start.numerator == 0 && roi_end.is_one();
  }
  // The outputs that lie inside the crop.
  [[nodiscard]] std::int64_t first_kept() const {
    return std::clamp<std::int64_t>(crop_begin, 0, out_length);
  }
  [[nodiscard]] std::int64_t kept() const {
    return std::clamp<std::int64_t>(crop_end, 0, out_length) - first_kept();
  }
};

using ResizeAxes = std::array<ResizeAxis, kMaxRank>;

Status read_resize_axes(const Resize& op, const Dims& input_shape, ResizeAxes& axes);

}  // namespace respool
