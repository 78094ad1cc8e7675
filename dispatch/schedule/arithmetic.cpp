#include "dispatch/schedule/arithmetic.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "dispatch/sort.hpp"
#include "kernels/params/reduce.hpp"
#include "kernels/params/sliding.hpp"
#include "kernels/params/unpack.hpp"
#include "kernels/params/walk.hpp"
#include "tables/errors.hpp"
#include "tables/fixed_point.hpp"
#include "tables/types.hpp"

namespace respool {
namespace {

// How many elements lie inside one step of the axis.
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

// Long contiguous windows that overlap little, and a single long one over pixels too narrow to
// keep a few vectors busy.
bool sums_in_lanes(const Problem& problem, const Axes& axes, int index) {
  const Axis& axis = axes[index];
  if (axis.windows == nullptr || problem.with_indices || axis.windows->dilation != 1) return false;
  if (index == axes.last()) {
    return axis.taps() >= kReduceLanes &&
           (axis.out_length == 1 || 4 * axis.step() >= static_cast<double>(axis.taps()));
  }
  const Axis& channels = axes[axes.last()];
  return index + 1 == axes.last() && !channels.folded() &&
         channels.out_length <= kWidestReducedPixel && axis.out_length == 1 &&
         axis.taps() > kMostFusedTaps;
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

// Whether short filters over narrow pixels of bytes suit picking those straight from the input.
// That takes the innermost axis first.
bool suits_byte_picks(const Axes& axes, std::span<const int> order) {
  return width_inside(axes, order.back()) < kNarrowestByteRow &&
         std::all_of(order.begin(), order.end(),
                     [&](int axis) { return axes[axis].filter->uniform(); });
}

Status round_filters(Axes& axes, std::span<const int> order, Arena& arena, Arithmetic& arithmetic) {
  PerAxis<AxisTable*> tables{};
  std::transform(order.begin(), order.end(), tables.begin(), [&](int axis) { return &axes[axis]; });
  const bool picks =
      order[0] == arithmetic.innermost() && width_inside(axes, order[0]) < kNarrowestByteRow;
  return to_fixed_point({tables.data(), order.size()}, picks, arena, arithmetic.fixed_point);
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

// Puts the folded axes, which are outermost first, in the order of their folds. Returns how many of
// the first round as one.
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

}  // namespace

bool suits_unpacking(const Problem& problem, DataType type, const Axes& axes) {
  if (type != DataType::uint8 || problem.finish != Finish::affine || problem.precise ||
      axes.rank < 2) {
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

Status settle_arithmetic(const Problem& problem, const Layouts& layouts, Axes& axes, Arena& arena,
                         Arithmetic& arithmetic) {
  PerAxis<int> folded{};
  std::size_t count = 0;
  for (int axis = 0; axis < axes.rank; ++axis) {
    if (axes[axis].folded()) folded[count++] = axis;
  }
  const std::span order(folded.data(), count);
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
    folding.in_lanes = sums_in_lanes(problem, axes, folding.axis);
    folding.slides = problem.fold == Fold::sum && is_float(type) && folding.alone() &&
                     !folding.in_lanes && overlaps_deeply(axes[folding.axis]);
    done += group.size();
  }
  set_precision(problem, type, axes, arithmetic);
  return bytes ? round_filters(axes, order, arena, arithmetic) : Status{};
}

}  // namespace respool
