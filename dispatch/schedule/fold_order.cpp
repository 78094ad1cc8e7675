#include "dispatch/schedule/fold_order.hpp"

#include <algorithm>
#include <utility>

namespace respool {
namespace {

// A pass of cost c per output and ratio r of outputs to inputs should come before the passes with
// a lower (1 - r) / (c r). Shrinking early and enlarging late both keep intermediates small.
double urgency(const Axes& axes, int index) {
  const Axis& axis = axes[index];
  const double ratio = growth_of(axis);
  const double width = width_inside(axes, index);
  const double overhead = width < kNarrowestRow ? 3 : 1 + 8 / width;
  return (1 - ratio) / (ratio * overhead * static_cast<double>(axis.taps() + 1));
}

}  // namespace

FoldOrder::FoldOrder(const Axes& axes) {
  for (int axis = 0; axis < axes.rank; ++axis) {
    if (axes[axis].folded()) list_[count_++] = axis;
  }
}

double width_inside(const Axes& axes, int axis) {
  double width = 1;
  for (int inner = axis + 1; inner < axes.rank; ++inner) {
    width *= static_cast<double>(std::min(axes[inner].in_length, axes[inner].out_length));
  }
  return width;
}

double growth_of(const Axis& axis) {
  return static_cast<double>(axis.out_length) / static_cast<double>(axis.in_length);
}

bool swells(const Axes& axes, std::span<const int> order) {
  double size = 1;
  double largest = 1;
  for (const int axis : order) largest = std::max(largest, size *= growth_of(axes[axis]));
  return largest > 4 * std::max(size, 1.0);
}

void order_by_urgency(const Axes& axes, std::span<int> order) {
  const int count = static_cast<int>(order.size());
  // An outer axis that is folded first reads the input in place, where tiles share their edge
  // rows for free. So it goes first unless an inner one is clearly more urgent.
  for (int i = 1; i < count; ++i) {
    for (int j = i; j > 0; --j) {
      const double clearly = j == 1 && count > 2 ? 3 : 1.3;
      const double outer = urgency(axes, order[j - 1]);
      const double inner = urgency(axes, order[j]);
      if (inner <= (outer > 0 ? outer * clearly : outer / clearly) + 0.005) break;
      std::swap(order[j - 1], order[j]);
    }
  }
}

}  // namespace respool
