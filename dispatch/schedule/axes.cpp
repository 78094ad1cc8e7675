#include "dispatch/schedule/axes.hpp"

#include <cstdlib>
#include <limits>

#include "dispatch/sort.hpp"
#include "tables/errors.hpp"
#include "tables/fraction.hpp"
#include "tables/slices.hpp"
#include "tables/types.hpp"

namespace respool {
namespace {

void collect(const Problem& problem, const Layouts& layouts, Axes& axes) {
  for (std::size_t i = 0; i < layouts.input.shape.size(); ++i) {
    Axis axis{problem.axes[i]};
    if (!axis.folded()) axis.in_length = axis.out_length;
    axis.in_stride = layouts.input.strides[i] * bytes_of(layouts.input.type);
    axis.out_stride = layouts.output.strides[i] * bytes_of(layouts.output.type);
    if (layouts.indices) {
      axis.indices_stride = layouts.indices->strides[i] * bytes_of(DataType::int64);
    }
    axes.origin.input += axis.in_begin * axis.in_stride;
    axes.origin.output += axis.out_begin * axis.out_stride;
    axis.logical = static_cast<int>(i);
    axis.is_channel = problem.channel_axis == i;
    axis.has_alpha = problem.alpha_axis == i;
    if (axis.folded() || axis.out_length > 1) axes[axes.rank++] = axis;
  }
  if (axes.rank == 0) axes[axes.rank++] = {{.in_length = 1, .out_length = 1}};
}

// Sorts the axes into the input's memory order. One of stride zero has no place in that, so it
// keeps its place in the output's order.
void sort_by_memory(Axes& axes) {
  sort_falling(axes.list.data(), axes.rank, [](const Axis& axis) {
    return axis.out_stride == 0 ? std::numeric_limits<std::int64_t>::max()
                                : std::abs(axis.out_stride);
  });
  PerAxis<const Axis*> strided{};
  const Axes before = axes;
  int count = 0;
  for (int i = 0; i < axes.rank; ++i) {
    if (before[i].in_stride != 0) strided[count++] = &before[i];
  }
  sort_falling(strided.data(), count, [](const Axis* axis) { return std::abs(axis->in_stride); });
  for (int i = 0, next = 0; i < axes.rank; ++i) {
    if (before[i].in_stride != 0) axes[i] = *strided[next++];
  }
}

// An inner axis that runs backwards costs a pass to reorder it. Flipping the axis in both tensors
// moves that pass from the input to the output, which gains if the output is smaller.
bool gains_by_flipping(const Problem& problem, const Layouts& layouts, const Axes& axes,
                       int index) {
  const Axis& axis = axes[index];
  // A broadcast reads the same either way, so it may as well be written forwards.
  if (axis.in_stride == 0 && !axis.folded() && !axis.is_channel && !axis.has_alpha &&
      !problem.with_indices)
    return axis.out_stride < 0;
  if (axis.in_stride >= 0 || axis.windows != nullptr || problem.with_indices) return false;
  if (axis.has_alpha || (axis.filter != nullptr && problem.rounding != Rounding::fine))
    return false;
  // An argmax numbers its classes in the order that it meets them.
  if (problem.finish == Finish::argmax && axis.is_channel) return false;
  // Mirrored, a sum would have other parts than those whose accuracy was checked.
  if (axis.filter != nullptr && axis.filter->short_sums) return false;
  if (axis.out_stride < 0) return true;
  double growth = static_cast<double>(bytes_of(layouts.output.type)) /
                  static_cast<double>(bytes_of(layouts.input.type));
  for (int i = 0; i < axes.rank; ++i) {
    growth *= static_cast<double>(axes[i].out_length) / static_cast<double>(axes[i].in_length);
  }
  const bool is_outer_in_output = axis.out_stride >= kAlignment;
  return -axis.in_stride < kAlignment / 2 && (is_outer_in_output || growth < 1);
}

Status flip(Axis& axis, Arena& arena, Origin& origin) {
  origin.input += (axis.in_length - 1) * axis.in_stride;
  origin.output += (axis.out_length - 1) * axis.out_stride;
  axis.in_stride = -axis.in_stride;
  axis.out_stride = -axis.out_stride;
  axis.flipped = true;
  return mirror(axis, arena);
}

bool continues(std::int64_t outer_stride, std::int64_t inner_stride, std::int64_t inner_length) {
  return outer_stride == Int128{inner_stride} * inner_length;
}

bool copied_as_one(const Axis& outer, const Axis& inner) {
  const std::int64_t length = inner.out_length;
  return !outer.folded() && !inner.folded() && !outer.is_channel && !inner.is_channel &&
         !outer.has_alpha && !inner.has_alpha &&
         continues(outer.in_stride, inner.in_stride, length) &&
         continues(outer.out_stride, inner.out_stride, length) &&
         continues(outer.indices_stride, inner.indices_stride, length) &&
         continues(outer.index_step, inner.index_step, length);
}

bool is_one_window(const Axis& axis) {
  if (axis.windows == nullptr || axis.out_length != 1) return false;
  const Window window = axis.windows->at(0);
  return window.count == axis.in_length && window.divisor == axis.in_length;
}

bool pooled_as_one(const Problem& problem, DataType type, const Axis& outer, const Axis& inner) {
  const bool exact = problem.finish == Finish::divide || problem.finish == Finish::requantize;
  const bool keeps_positions = outer.logical < inner.logical &&
                               continues(outer.index_step, inner.index_step, inner.in_length);
  return (!problem.with_indices || keeps_positions) && is_one_window(outer) &&
         is_one_window(inner) && continues(outer.in_stride, inner.in_stride, inner.in_length) &&
         (!exact || bytes_of(type) > 1 ||
          outer.in_length * inner.in_length <= most_exact_terms(type));
}

}  // namespace

std::int64_t Axis::taps() const {
  if (filter != nullptr) return filter->most_taps;
  return windows != nullptr ? windows->most_taps() : 1;
}

std::int64_t Axis::span() const {
  if (filter != nullptr) return filter->pitch;
  return windows != nullptr ? std::min(windows->span(), in_length) : 1;
}

double Axis::step() const {
  if (filter != nullptr) return filter->step;
  if (windows != nullptr && !windows->adaptive) return static_cast<double>(windows->stride);
  return static_cast<double>(in_length) / static_cast<double>(out_length);
}

double Axis::mean_step() const {
  const double mean = static_cast<double>(in_length) / static_cast<double>(out_length);
  return std::max(mean < step() / 2 ? mean : step(), 1e-9);
}

Status arrange_axes(const Problem& problem, const Layouts& layouts, Arena& arena, Axes& axes) {
  collect(problem, layouts, axes);
  sort_by_memory(axes);
  if (problem.in_step) return {};
  for (int i = 0; i < axes.rank; ++i) {
    if (gains_by_flipping(problem, layouts, axes, i)) {
      RESPOOL_TRY(flip(axes[i], arena, axes.origin));
    }
  }
  int kept = 1;
  for (int i = 1; i < axes.rank; ++i) {
    Axis inner = axes[i];
    const Axis& outer = axes[kept - 1];
    if (copied_as_one(outer, inner)) {
      inner.in_length = inner.out_length *= outer.out_length;
      --kept;
    } else if (pooled_as_one(problem, layouts.input.type, outer, inner)) {
      inner.in_length *= outer.in_length;
      inner.windows = arena.copy(Windows::whole(inner.in_length));
      if (inner.windows == nullptr) return out_of_memory("a plan's tables");
      --kept;
    }
    axes[kept++] = inner;
  }
  axes.rank = kept;
  return {};
}

}  // namespace respool
