#include "dispatch/schedule/arithmetic.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "dispatch/sort.hpp"
#include "kernels/params/reduce.hpp"
#include "kernels/params/sliding.hpp"
#include "tables/errors.hpp"
#include "tables/fixed_point.hpp"
#include "tables/types.hpp"

namespace respool {
namespace {

// Long contiguous windows that overlap little, and a single long one over pixels too narrow to
// keep a few vectors busy.
bool sums_in_lanes(const Problem& problem, DataType type, const Axes& axes, int index) {
  const Axis& axis = axes[index];
  if (axis.windows == nullptr || problem.with_indices || axis.windows->dilation != 1) return false;
  if (index == axes.last()) {
    return axis.taps() >= kReduceLanes &&
           (axis.out_length == 1 || 4 * axis.step() >= static_cast<double>(axis.taps()));
  }
  const Axis& channels = axes[axes.last()];
  // A mean of floats keeps two of the widest vectors busy enough.
  const bool is_usual = problem.mean && is_float(type) && !problem.precise;
  return index + 1 == axes.last() && !channels.folded() &&
         channels.out_length <= (is_usual ? 2 * kReduceLanes - 1 : kWidestReducedPixel) &&
         axis.out_length == 1 && axis.taps() > kMostFusedTaps;
}

// Long windows that share most of their taps with their neighbours.
bool overlaps_deeply(const Axis& axis) {
  return axis.windows != nullptr && !axis.windows->adaptive && axis.taps() > kLongestUnslidWindow &&
         axis.taps() * axis.out_length > 4 * axis.in_length;
}

// Only the kernels with wide lanes convert 16-bit integers as they go. The others need whole
// windows of them in scratch.
bool is_too_large_to_convert(const Problem& problem, DataType type, const Axes& axes) {
  if (!is_16_bit_integer(type) || problem.with_indices) return false;
  // A tile takes whole pixels up to this wide.
  constexpr double kWidestPixel = 2048;
  constexpr double kMostInCache = 32768;
  const Axis& last = axes[axes.last()];
  double elements =
      last.folded() ? 1 : std::min(static_cast<double>(last.out_length), kWidestPixel);
  for (int axis = 0; axis < axes.rank; ++axis) {
    if (axes[axis].windows != nullptr) elements *= static_cast<double>(axes[axis].taps());
  }
  return elements > kMostInCache;
}

// An integer sum moves to float64 before float32 would round it.
void set_precision(const Problem& problem, DataType type, const Axes& axes,
                   Arithmetic& arithmetic) {
  const bool exact = problem.finish == Finish::divide || problem.finish == Finish::requantize;
  const bool precise = problem.precise || is_too_large_to_convert(problem, type, axes);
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
        precise || terms > static_cast<double>(most_exact_terms(type));
    in_shorts &= terms <= kMostShortTerms && !folding.in_lanes;
    folding.fits_shorts = in_shorts;
    // In 8-byte lanes, a few channels already fill the vectors.
    const bool reads_bytes = bytes_of(type) == 1 && &folding == arithmetic.foldings.data();
    if (folding.precise && !reads_bytes && folding.axis != axes.last()) folding.in_lanes = false;
  }
}

Status round_filters(Axes& axes, std::span<const int> order, Arena& arena, Arithmetic& arithmetic) {
  PerAxis<AxisTable*> tables{};
  std::transform(order.begin(), order.end(), tables.begin(), [&](int axis) { return &axes[axis]; });
  const bool picks =
      order[0] == arithmetic.innermost() && width_inside(axes, order[0]) < kNarrowestByteRow;
  return to_fixed_point({tables.data(), order.size()}, picks, arena, arithmetic.fixed_point);
}

// Another library's bytes come with their order and their weights.
void follow_library(const Problem& problem, const Axes& axes, std::span<int> order,
                    Arithmetic& arithmetic) {
  sort_falling(order.data(), static_cast<int>(order.size()), [&](int axis) {
    return axes[axis].logical == static_cast<int>(problem.first_fold);
  });
  for (const int axis : order) {
    arithmetic.foldings[arithmetic.count++] = {AxisSet().set(axis), axis};
  }
  arithmetic.fixed_point = true;
  arithmetic.finishes_precisely = problem.precise;
}

// Maxima that do not meet their taps in row-major order need positions that rise in that order.
void settle_ties(Axes& axes, PerAxis<int> folded, std::size_t count, Arithmetic& arithmetic) {
  const std::span order(folded.data(), count);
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

Status settle_arithmetic(const Problem& problem, const Layouts& layouts, Axes& axes, Arena& arena,
                         Arithmetic& arithmetic) {
  PerAxis<int> folded{};
  std::size_t count = 0;
  for (int axis = 0; axis < axes.rank; ++axis) {
    if (axes[axis].folded()) folded[count++] = axis;
  }
  const std::span order(folded.data(), count);
  if (problem.rounding != Rounding::fine) {
    follow_library(problem, axes, order, arithmetic);
    return {};
  }
  const DataType type = layouts.input.type;
  const bool bytes = problem.fold == Fold::weigh && problem.finish == Finish::convert &&
                     !problem.precise && count > 0 && is_8_bit_integer(type);
  std::size_t fused = count > 0 ? arrange_folds(problem, type, bytes, axes, order) : 0;
  if (problem.with_indices) settle_ties(axes, folded, count, arithmetic);
  if (arithmetic.compares_positions) fused = 1;
  for (std::size_t done = 0; done < count;) {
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
  return bytes ? round_filters(axes, order, arena, arithmetic) : Status{};
}

}  // namespace respool
