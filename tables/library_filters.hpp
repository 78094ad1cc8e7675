// The filters that several libraries share, in their own float64 arithmetic, and the ways to store
// one as a table.
#pragma once

#include <algorithm>
#include <cstdint>

#include "tables/arena.hpp"
#include "tables/resize_axes.hpp"
#include "tables/table.hpp"

namespace respool {

// The inputs that a library sees on one axis: all of them, or the slice that a box names.
struct Inputs {
  std::int64_t first;
  std::int64_t count;

  static Inputs of(const ResizeAxis& axis) {
    if (!axis.boxed()) return {0, axis.in_length};
    const auto start = static_cast<std::int64_t>(axis.box_start);
    return {start, std::min(static_cast<std::int64_t>(axis.box_end), axis.in_length) - start};
  }

  // The input at a position in the slice, or the nearest one that exists.
  [[nodiscard]] std::int32_t at(double position) const {
    return static_cast<std::int32_t>(first + static_cast<std::int64_t>(std::clamp(
                                                 position, 0.0, static_cast<double>(count - 1))));
  }
};

// A filter before it is rounded. It is needed only while planning, so it owns its memory.
class RealFilter {
 public:
  // The weights of one output, on `count` neighbouring inputs from `first`.
  struct Taps {
    std::int32_t first;
    std::int32_t count;
    double* weights;
  };

  // It has room for outputs [begin, end), each with up to `most_taps` weights.
  RealFilter(std::int64_t begin, std::int64_t end, std::int64_t most_taps, double step);

  // False if memory ran out.
  explicit operator bool() const { return taps_ != nullptr; }
  Taps& operator[](std::int64_t output) { return taps_[output - begin_]; }

  // Each of these stores the outputs that the crop keeps, and returns null if memory runs out.
  const Filter* in_floats(const ResizeAxis& axis, bool precise, Arena& arena);
  // For uint8 samples that are rounded after each fold. Weights are rounded to `bits` of fraction,
  // half away from zero. If that is more than 16 bits can hold, `low_bits` of them go apart.
  const Filter* in_whole_numbers(const ResizeAxis& axis, int bits, int low_bits, Arena& arena);

 private:
  template <class Weight>
  const Weight* store_floats(const ResizeAxis& axis, Filter& filter, Arena& arena);
  std::int32_t trim(const ResizeAxis& axis);

  Arena memory_;
  Taps* taps_ = nullptr;
  std::int64_t begin_;
  double step_;
};

// Pillow's filter, which PyTorch's `antialias` copies. It is widened by `step` where that is over
// one, and what falls outside the input is dropped. Mode area is Pillow's BOX.
class WidenedFilter {
 public:
  WidenedFilter(const Resize& op, Inputs inputs, double step);

  [[nodiscard]] std::int64_t most_taps() const;
  // `centre` counts in pixel edges from the first of the inputs.
  void weigh(double centre, RealFilter::Taps& taps) const;

 private:
  const Resize& op_;
  Inputs inputs_;
  double per_unit_;
  double support_;
};

// The filter of OpenCV, and of PyTorch without `antialias`. It has a fixed number of taps about
// `whole + share`, and those outside the input read its edge. Returns the largest weight that a tap
// had on the way.
double weigh_plainly(const Resize& op, Inputs inputs, double whole, double share,
                     RealFilter::Taps& taps);

// Of that filter.
std::int64_t plain_taps(const Resize& op);

}  // namespace respool
