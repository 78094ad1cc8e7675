#include "dispatch/job.hpp"

#include "dispatch/sort.hpp"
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

// A pass of cost c per output and ratio r of outputs to inputs should come before the passes with
// a lower (1 - r) / (c r). Shrinking early and enlarging late both keep intermediates small.
double urgency(const Axes& axes, int index) {
  const Axis& axis = axes[index];
  const double ratio = static_cast<double>(axis.out_length) / static_cast<double>(axis.in_length);
  const double width = width_inside(axes, index);
  const double overhead = width < kNarrowestRow ? 3 : 1 + 8 / width;
  return (1 - ratio) / (ratio * overhead * static_cast<double>(axis.taps() + 1));
}

void order_folds(Job& job) {
  const Axes& axes = job.axes;
  for (int axis = 0; axis < axes.rank; ++axis) {
    if (axes[axis].folded()) job.folds[job.fold_count++] = axis;
  }
  if (job.problem.with_indices) {
    // The last logical axis first, so that a tie goes to the first element in row-major order.
    sort_falling(job.folds.data(), job.fold_count, [&](int axis) { return axes[axis].logical; });
    return;
  }
  // An outer axis that is folded first reads the input in place, where tiles share their edge
  // rows for free. So it goes first unless an inner one is clearly more urgent.
  for (int i = 1; i < job.fold_count; ++i) {
    for (int j = i; j > 0; --j) {
      const double clearly = j == 1 && job.fold_count > 2 ? 3 : 1.3;
      const double outer = urgency(axes, job.folds[j - 1]);
      const double inner = urgency(axes, job.folds[j]);
      if (inner <= (outer > 0 ? outer * clearly : outer / clearly) + 0.005) break;
      std::swap(job.folds[j - 1], job.folds[j]);
    }
  }
}

// Small windows over wide rows are pooled in one pass, which reads and writes memory at once.
void fuse_folds(Job& job) {
  // With positions, an untouched axis is put in lanes if the rows are narrow.
  const bool has_lanes = job.problem.with_indices &&
                         std::any_of(job.axes.list.begin(), job.axes.list.begin() + job.axes.rank,
                                     [](const Axis& axis) {
                                       return !axis.folded() && axis.out_length >= kNarrowestRow;
                                     });
  const auto wide = [&](int axis) {
    return has_lanes ||
           (!job.problem.with_indices && width_inside(job.axes, axis) >= kNarrowestRow);
  };
  if (job.fold_count == 0 || job.axes[job.folds[0]].windows == nullptr || !wide(job.folds[0])) {
    return;
  }
  // Loads and stores per output. An 8-bit term is converted each time that it is loaded.
  const double tap_cost = job.problem.fold == Fold::sum && is_8_bit_integer(job.in_type) ? 2.5 : 1;
  auto taps = static_cast<double>(job.axes[job.folds[0]].taps());
  while (job.fused_count < job.fold_count && wide(job.folds[job.fused_count])) {
    const Axis& next = job.axes[job.folds[job.fused_count]];
    const double apart = (taps * tap_cost + 2) * next.step() + static_cast<double>(next.taps());
    taps *= static_cast<double>(next.taps());
    if (taps > kMostFusedTaps || taps * tap_cost > 1.25 * apart) return;
    ++job.fused_count;
  }
}

}  // namespace

Status settle_arithmetic(Job& job, Arena& arena) {
  order_folds(job);
  fuse_folds(job);
  if (job.problem.fold != Fold::weigh || job.problem.precise || job.fold_count == 0 ||
      !is_8_bit_integer(job.out_type)) {
    return {};
  }
  double later_gain = 1;
  for (int i = 1; i < job.fold_count; ++i) later_gain *= job.axes[job.folds[i]].filter->gain;
  Axis& first = job.axes[job.folds[0]];
  first.filter = to_fixed_point(*first.filter, first.out_length, later_gain, arena);
  return first.filter != nullptr ? Status{} : out_of_memory("a plan's tables");
}

bool is_reduced(const Job& job, int index) {
  const Axis& axis = job.axes[index];
  return axis.windows != nullptr && !job.problem.with_indices && index + 1 == job.axes.rank &&
         axis.windows->dilation == 1 && axis.taps() >= kReduceLanes &&
         (axis.out_length == 1 || 4 * axis.step() >= static_cast<double>(axis.taps()));
}

}  // namespace respool
