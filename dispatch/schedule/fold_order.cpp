#include "dispatch/schedule/fold_order.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "dispatch/sort.hpp"
#include "kernels/params/unpack.hpp"
#include "kernels/params/walk.hpp"
#include "tables/types.hpp"

namespace respool {
namespace {

double growth_of(const Axis& axis) {
  return static_cast<double>(axis.out_length) / static_cast<double>(axis.in_length);
}

// Whether some result between these folds is much larger than both the input and the output.
bool swells(const Axes& axes, std::span<const int> order) {
  double size = 1;
  double largest = 1;
  for (const int axis : order) largest = std::max(largest, size *= growth_of(axes[axis]));
  return largest > 4 * std::max(size, 1.0);
}

// A pass of cost c per output and ratio r of outputs to inputs should come before the passes with
// a lower (1 - r) / (c r). Shrinking early and enlarging late both keep intermediates small.
double urgency(const Axes& axes, int index) {
  const Axis& axis = axes[index];
  const double ratio = growth_of(axis);
  const double width = width_inside(axes, index);
  const double overhead = width < kNarrowestRow ? 3 : 1 + 8 / width;
  return (1 - ratio) / (ratio * overhead * static_cast<double>(axis.taps() + 1));
}

// Whether the innermost folded axis has the few taps and the wide pixels that suit a walk along
// it. That takes the outer axes first, and apart from it.
bool suits_pixel_walk(const Problem& problem, const Axes& axes, std::span<const int> order) {
  if (order.size() < 2 || problem.with_indices || problem.power) return false;
  const int inner = *std::max_element(order.begin(), order.end());
  const Axis& axis = axes[inner];
  // Very wide pixels are better read in order, even if a third of them are read twice.
  if (problem.mean && axis.taps() == 3 && axis.step() > 1 && width_inside(axes, inner) >= 192) {
    return false;
  }
  return width_inside(axes, inner) >= kNarrowestRow && axis.taps() < kMostUniformTaps &&
         (axis.filter != nullptr || (axis.windows != nullptr && can_walk(*axis.windows) &&
                                     axis.windows->stride < axis.windows->kernel));
}

// Whether small windows at stride 1 over narrow pixels suit a walk down the rows. That takes the
// innermost axis before its neighbour.
bool suits_plane_walk(const Problem& problem, const Axes& axes, std::span<const int> order) {
  if (order.size() < 2 || !problem.mean) return false;
  const Windows& rows = *axes[order[order.size() - 2]].windows;
  const Windows& columns = *axes[order.back()].windows;
  return width_inside(axes, order.back()) < 2 * kNarrowestRow && rows.stride == 1 &&
         columns.stride == 1 && rows.kernel == columns.kernel && can_walk(rows);
}

// `order` starts out as the folded axes, outermost first.
void order_folds(const Problem& problem, const Axes& axes, std::span<int> order) {
  const int count = static_cast<int>(order.size());
  if (problem.with_indices) {
    // The last logical axis first, so that a tie goes to the first element in row-major order.
    sort_falling(order.data(), count, [&](int axis) { return axes[axis].logical; });
    if (!swells(axes, order)) return;
    return sort_falling(order.data(), count, [&](int axis) { return -growth_of(axes[axis]); });
  }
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

// How many of the first folds round as one. Small windows over wide rows do, so that one pass
// reads and writes memory at once.
std::size_t count_fused(const Problem& problem, DataType type, const Axes& axes,
                        std::span<const int> order) {
  if (problem.fold == Fold::pick) return order.size();
  // With positions, an untouched axis is put in lanes if the rows are narrow.
  const bool has_lanes = std::any_of(
      axes.list.begin(), axes.list.begin() + axes.rank,
      [](const Axis& axis) { return !axis.folded() && axis.out_length >= kNarrowestRow; });
  const auto wide = [&](int axis) {
    return problem.with_indices ? has_lanes : width_inside(axes, axis) >= kNarrowestRow;
  };
  if (problem.fold == Fold::weigh || !wide(order[0])) return 1;
  // Loads and stores per output. An 8-bit term is widened each time that it is loaded.
  const double tap_cost = problem.fold == Fold::sum && is_8_bit_integer(type) ? 2.5 : 1;
  auto taps = static_cast<double>(axes[order[0]].taps());
  std::size_t fused = 1;
  for (; fused < order.size() && wide(order[fused]); ++fused) {
    const Axis& next = axes[order[fused]];
    const double apart = (taps * tap_cost + 2) * next.step() + static_cast<double>(next.taps());
    taps *= static_cast<double>(next.taps());
    if (taps > kMostFusedTaps || taps * tap_cost > 1.25 * apart) break;
  }
  return fused;
}

// Whether short filters over narrow pixels of bytes suit picking those straight from the input.
// That takes the innermost axis first.
bool suits_byte_picks(const Axes& axes, std::span<const int> order) {
  return width_inside(axes, order.back()) < kNarrowestByteRow &&
         std::all_of(order.begin(), order.end(),
                     [&](int axis) { return axes[axis].filter->uniform(); });
}

}  // namespace

double width_inside(const Axes& axes, int axis) {
  double width = 1;
  for (int inner = axis + 1; inner < axes.rank; ++inner) {
    width *= static_cast<double>(std::min(axes[inner].in_length, axes[inner].out_length));
  }
  return width;
}

bool suits_unpacking(const Problem& problem, DataType type, const Axes& axes) {
  if (type != DataType::uint8 || problem.finish != Finish::affine || problem.precise ||
      problem.rounding != Rounding::fine || axes.rank < 2) {
    return false;
  }
  const Axis& channels = axes[axes.last()];
  const Axis& columns = axes[axes.last() - 1];
  const auto is_long = [](const Axis& axis) { return axis.folded() && axis.taps() != 2; };
  return !channels.folded() && channels.in_stride == 1 &&
         (channels.out_length == 3 || channels.out_length == 4) &&
         columns.in_stride == channels.out_length &&
         columns.in_length * columns.in_stride >= kPairBytes && columns.filter != nullptr &&
         columns.span() == 2 && std::abs(columns.out_stride) < std::abs(channels.out_stride) &&
         std::none_of(axes.list.begin(), axes.list.begin() + axes.rank, is_long);
}

std::size_t arrange_folds(const Problem& problem, DataType type, bool bytes, const Axes& axes,
                          std::span<int> order) {
  const std::size_t count = order.size();
  const bool floats = is_float(type) && !problem.precise;
  if (bytes ? suits_byte_picks(axes, order) : suits_unpacking(problem, type, axes)) {
    std::rotate(order.begin(), order.end() - 1, order.end());
    order_folds(problem, axes, order.subspan(1));
    if (!swells(axes, order)) return 1;
  } else if (floats && suits_plane_walk(problem, axes, order)) {
    std::swap(order[count - 2], order[count - 1]);
    if (!swells(axes, order)) return 1;
  } else if ((floats || bytes) && suits_pixel_walk(problem, axes, order)) {
    if (!swells(axes, order)) return count_fused(problem, type, axes, order.first(count - 1));
  }
  sort_falling(order.data(), static_cast<int>(count), [](int axis) { return -axis; });
  order_folds(problem, axes, order);
  return count_fused(problem, type, axes, order);
}

}  // namespace respool
