// Where each output of a resized axis falls in the input, in exact integer arithmetic.
#pragma once

#include <cstdint>

#include "respool/operators.hpp"
#include "tables/fraction.hpp"
#include "tables/problem.hpp"
#include "tables/resize_axes.hpp"

namespace respool {

// Output `begin + j` falls at (first + j * step) / denominator, for j below `count`. The outputs
// before and after those are outside the roi or the crop.
struct Coordinates {
  Int128 first = 0;
  Int128 step = 0;
  Int128 denominator = 1;
  std::int64_t begin = 0;
  std::int64_t count = 0;
};

// A numerator or denominator below this survives the sums and doublings that tables apply.
inline constexpr Int128 kCoordinateLimit = Int128{1} << 124;

Status map_coordinates(const Resize& op, const ResizeAxis& axis, Coordinates& coordinates);

// Visits the coordinates in order, as `whole + rest / denominator`, without dividing.
template <class Integer>
class Walk {
 public:
  explicit Walk(const Coordinates& coordinates)
      : denominator_(static_cast<Integer>(coordinates.denominator)) {
    split(static_cast<Integer>(coordinates.first), whole_, rest_);
    split(static_cast<Integer>(coordinates.step), whole_step_, rest_step_);
  }

  [[nodiscard]] Integer whole() const { return whole_; }
  [[nodiscard]] Integer rest() const { return rest_; }

  void advance() {
    rest_ += rest_step_;
    const bool carry = rest_ >= denominator_;
    rest_ -= carry ? denominator_ : 0;
    whole_ += whole_step_ + (carry ? 1 : 0);
  }

 private:
  void split(Integer numerator, Integer& whole, Integer& rest) const {
    whole = floor_div(numerator, denominator_);
    rest = numerator - whole * denominator_;
  }

  Integer denominator_;
  Integer whole_ = 0;
  Integer rest_ = 0;
  Integer whole_step_ = 0;
  Integer rest_step_ = 0;
};

// Whether every coordinate is a whole number. They are evenly spaced, so the first two decide.
inline bool are_whole(const Coordinates& coordinates) {
  Walk<Int128> walk(coordinates);
  if (walk.rest() != 0) return false;
  walk.advance();
  return walk.rest() == 0;
}

// Every `outputs` outputs, the coordinate has moved by exactly `inputs`.
struct Period {
  std::int64_t outputs;
  std::int64_t inputs;
};

// At least as long as the axis, if there is none to be found cheaply.
Period period_of(const Coordinates& coordinates);

// The whole periods that lie at least `margin` from both ends of an input of this length, a few to
// a repeat. There are none unless they are most of a long axis.
Repeats find_repeats(const Coordinates& coordinates, std::int64_t length, std::int64_t margin);

// Whether a Walk may use 64 bits, which is several times quicker.
inline bool fits_64_bits(const Coordinates& coordinates) {
  static constexpr Int128 kLimit = Int128{1} << 30;
  const auto small = [](Int128 value) { return -kLimit < value && value < kLimit; };
  return small(coordinates.first) && small(coordinates.step) && small(coordinates.denominator);
}

}  // namespace respool
