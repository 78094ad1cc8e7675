// What the families share when they choose the order in which to fold the axes. That order is part
// of the Arithmetic, so none of this sees a target.
#pragma once

#include <span>

#include "dispatch/schedule/axes.hpp"

namespace respool {

// Fewer elements than this inside an axis make its rows narrow.
inline constexpr std::int64_t kNarrowestRow = 8;
inline constexpr std::int64_t kNarrowestByteRow = 16;

// The folded axes, which start out in memory order, outermost first.
class FoldOrder {
 public:
  explicit FoldOrder(const Axes& axes);

  [[nodiscard]] std::span<int> axes() { return {list_.data(), count_}; }

 private:
  PerAxis<int> list_{};
  std::size_t count_ = 0;
};

// How many elements lie inside one step of the axis.
double width_inside(const Axes& axes, int axis);

// Outputs for each input.
double growth_of(const Axis& axis);

// Whether some result between these folds is much larger than both the input and the output.
bool swells(const Axes& axes, std::span<const int> order);

// Moves the axes that shrink most to the front, and those that enlarge most to the back. `order`
// starts outermost first.
void order_by_urgency(const Axes& axes, std::span<int> order);

}  // namespace respool
