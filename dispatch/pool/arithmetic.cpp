// The order in which a pool's axes are folded, which of them round as one, and in what precision.
// Some choices are made because a quick kernel needs them, but always from shapes and strides, so
// every target gives the same bits.
#include <algorithm>
#include <utility>

#include "dispatch/pool/family.hpp"
#include "dispatch/sort.hpp"
#include "kernels/pool/long_window.hpp"
#include "kernels/pool/sliding.hpp"

namespace respool::pool {
namespace {

// Whether the innermost folded axis has the small overlapping windows and the wide pixels that suit
// pool/pixels. That kind folds the outer axes first, and rounds before it folds the innermost.
bool suits_pixel_walk(const Problem& problem, const Axes& axes, std::span<const int> order) {
  if (order.size() < 2 || problem.with_indices || problem.power) return false;
  const Axis& axis = axes[order.back()];
  const double width = width_inside(axes, order.back());
  // A walk strides through very wide pixels. pool/vertical reads them in order, which is quicker
  // for 3 taps at stride 2 even though it reads some twice.
  if (problem.mean && axis.taps() == 3 && axis.step() > 1 && width >= 192) return false;
  return width >= kNarrowestRow && axis.taps() < kMostUniformTaps && can_walk(*axis.windows) &&
         axis.windows->stride < axis.windows->kernel;
}

// Whether small windows at stride 1 over narrow pixels suit pool/planes_stride1. That kind folds
// the innermost axis before its neighbour.
bool suits_plane_walk(const Problem& problem, const Axes& axes, std::span<const int> order) {
  if (order.size() < 2 || !problem.mean) return false;
  const Windows& rows = *axes[order[order.size() - 2]].windows;
  const Windows& columns = *axes[order.back()].windows;
  return width_inside(axes, order.back()) < 2 * kNarrowestRow && rows.stride == 1 &&
         columns.stride == 1 && rows.kernel == columns.kernel && can_walk(rows);
}

// How many of the first axes are folded as one list of taps. That takes more loads than folding
// them apart, but a single pass reads and writes memory at the same time, so it may take a quarter
// more.
std::size_t count_fused(const Problem& problem, DataType type, const Axes& axes,
                        std::span<const int> order) {
  // With positions, an untouched axis is put in lanes if the rows are narrow.
  const bool has_lanes = std::any_of(
      axes.list.begin(), axes.list.begin() + axes.rank,
      [](const Axis& axis) { return !axis.folded() && axis.out_length >= kNarrowestRow; });
  const auto wide = [&](int axis) {
    return problem.with_indices ? has_lanes : width_inside(axes, axis) >= kNarrowestRow;
  };
  if (!wide(order[0])) return 1;
  // Loads and stores per output. An integer term is widened each time that it is loaded.
  const double tap_cost = problem.fold == Fold::sum && is_narrow_integer(type) ? 2.5 : 1;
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

// Puts the folded axes in order, and returns how many of the first round as one.
std::size_t order_windows(const Problem& problem, DataType type, const Axes& axes,
                          std::span<int> order) {
  const int count = static_cast<int>(order.size());
  const bool in_float32 = is_float(type) && !problem.precise;
  if (in_float32 && suits_plane_walk(problem, axes, order)) {
    std::swap(order[count - 2], order[count - 1]);
    if (!swells(axes, order)) return 1;
  } else if (in_float32 && suits_pixel_walk(problem, axes, order)) {
    if (!swells(axes, order)) return count_fused(problem, type, axes, order.first(count - 1));
  }
  sort_falling(order.data(), count, [](int axis) { return -axis; });
  if (problem.with_indices) {
    // The last logical axis first, so that a tie goes to the first element in row-major order.
    sort_falling(order.data(), count, [&](int axis) { return axes[axis].logical; });
    if (swells(axes, order)) {
      sort_falling(order.data(), count, [&](int axis) { return -growth_of(axes[axis]); });
    }
  } else {
    order_by_urgency(axes, order);
  }
  return count_fused(problem, type, axes, order);
}

// Whether the axis is for pool/long_window. It takes long contiguous windows that overlap little,
// and a single long one over pixels that are too narrow for pool/vertical to keep several vectors
// busy.
bool sums_in_lanes(const Problem& problem, DataType type, const Axes& axes, int index) {
  const Axis& axis = axes[index];
  if (axis.windows == nullptr || problem.with_indices || axis.windows->dilation != 1) return false;
  if (index == axes.last()) {
    return axis.taps() >= kSumLanes &&
           (axis.out_length == 1 || 4 * axis.step() >= static_cast<double>(axis.taps()));
  }
  const Axis& channels = axes[axes.last()];
  // For a mean of floats, pool/vertical already does well with two of the widest vectors.
  const bool is_usual = problem.mean && is_float(type) && !problem.precise;
  return index + 1 == axes.last() && !channels.folded() &&
         channels.out_length <= (is_usual ? 2 * kSumLanes - 1 : kWidestPixelInLanes) &&
         axis.out_length == 1 && axis.taps() > kMostFusedTaps;
}

// Whether the axis is for pool/sliding: its long windows share most of their taps.
bool overlaps_deeply(const Axis& axis) {
  return axis.windows != nullptr && !axis.windows->adaptive && axis.taps() > kLongestUnslidWindow &&
         axis.taps() * axis.out_length > 4 * axis.in_length;
}

// An integer sum moves to float64 before float32 would round it.
void set_precision(const Problem& problem, DataType type, const Axes& axes,
                   Arithmetic& arithmetic) {
  const bool exact = problem.finish == Finish::divide || problem.finish == Finish::requantize;
  double terms = 1;
  bool in_shorts = exact && is_8_bit_integer(type);
  arithmetic.finishes_precisely = problem.precise;
  for (Folding& folding : std::span(arithmetic.foldings.data(), arithmetic.count)) {
    for (int index = 0; exact && index < axes.rank; ++index) {
      if (!folding.axes[index]) continue;
      const Windows& windows = *axes[index].windows;
      terms *= static_cast<double>(windows.divisor_counts_padding ? windows.kernel
                                                                  : windows.most_taps());
    }
    arithmetic.finishes_precisely = folding.precise =
        problem.precise || terms > static_cast<double>(most_exact_terms(type));
    in_shorts &= terms <= kMostShortTerms && !folding.in_lanes;
    folding.fits_shorts = in_shorts;
    // In 8-byte lanes, a few channels already fill the vectors.
    const bool reads_integers = is_narrow_integer(type) && &folding == arithmetic.foldings.data();
    if (folding.precise && !reads_integers && folding.axis != axes.last()) folding.in_lanes = false;
  }
}

// A tie goes to the first element in row-major order. If the folds do not meet their taps in that
// order, they must compare positions, and the positions must then rise in that order too.
void settle_ties(Axes& axes, FoldOrder folded, Arithmetic& arithmetic) {
  const std::span<int> order = folded.axes();
  const auto by_logical = [&](int a, int b) { return axes[a].logical > axes[b].logical; };
  arithmetic.compares_positions = !std::is_sorted(order.begin(), order.end(), by_logical) ||
                                  std::any_of(order.begin(), order.end(), [&](int axis) {
                                    return overlaps_deeply(axes[axis]);
                                  });
  if (!arithmetic.compares_positions) return;
  sort_falling(order.data(), static_cast<int>(order.size()),
               [&](int axis) { return axes[axis].logical; });
  std::int64_t last_step = 0;
  const bool rises = std::all_of(order.begin(), order.end(), [&](int axis) {
    const std::int64_t step = axes[axis].index_step;
    return step == 0 || std::exchange(last_step, step) < step;
  });
  if (rises) return;
  std::int64_t step = 1;
  for (const int axis : order) {
    arithmetic.index_steps[axis] = std::exchange(axes[axis].index_step, step);
    step *= axes[axis].in_length;
  }
}

}  // namespace

Status settle_arithmetic(const Problem& problem, const Layouts& layouts, Axes& axes,
                         Arena& /*arena*/, Arithmetic& arithmetic) {
  FoldOrder folded(axes);
  const std::span<int> order = folded.axes();
  const DataType type = layouts.input.type;
  std::size_t fused = order.empty() ? 0 : order_windows(problem, type, axes, order);
  if (problem.with_indices) settle_ties(axes, folded, arithmetic);
  if (arithmetic.compares_positions) fused = 1;
  for (std::size_t done = 0; done < order.size();) {
    const std::span group = order.subspan(done, done == 0 ? fused : 1);
    Folding& folding = arithmetic.foldings[arithmetic.count++];
    for (const int axis : group) folding.axes.set(axis);
    // The innermost, which for positions is the last in logical order.
    folding.axis = problem.with_indices ? group[0] : *std::max_element(group.begin(), group.end());
    folding.in_lanes = sums_in_lanes(problem, type, axes, folding.axis);
    folding.slides = problem.fold == Fold::sum && is_float(type) && folding.alone() &&
                     !folding.in_lanes && overlaps_deeply(axes[folding.axis]);
    done += group.size();
  }
  set_precision(problem, type, axes, arithmetic);
  return {};
}

}  // namespace respool::pool
