#include "dispatch/schedule/axes.hpp"

#include <cstdlib>
#include <limits>

#include "dispatch/sort.hpp"
#include "tables/errors.hpp"
#include "tables/fraction.hpp"
#include "tables/types.hpp"

namespace respool {
namespace {

Axes collect(const Problem& problem, const Layouts& layouts) {
  Axes axes;
  for (std::size_t i = 0; i < layouts.input.shape.size(); ++i) {
    Axis axis{problem.axes[i]};
    if (!axis.folded() && axis.out_length == 1) continue;
    if (!axis.folded()) axis.in_length = axis.out_length;
    axis.in_stride = layouts.input.strides[i] * bytes_of(layouts.input.type);
    axis.out_stride = layouts.output.strides[i] * bytes_of(layouts.output.type);
    if (layouts.indices) {
      axis.indices_stride = layouts.indices->strides[i] * bytes_of(DataType::int64);
    }
    axis.logical = static_cast<int>(i);
    axis.is_channel = problem.channel_axis == i;
    axes[axes.rank++] = axis;
  }
  if (axes.rank == 0) axes[axes.rank++] = {{.in_length = 1, .out_length = 1}};
  return axes;
}

// The input's order, which says nothing about an axis of stride zero: there the output's decides.
void sort_by_memory(Axes& axes) {
  sort_falling(axes.list.data(), axes.rank, [](const Axis& axis) {
    return axis.out_stride == 0 ? std::numeric_limits<std::ptrdiff_t>::max()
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

bool continues(std::int64_t outer_stride, std::int64_t inner_stride, std::int64_t inner_length) {
  return outer_stride == Int128{inner_stride} * inner_length;
}

bool copied_as_one(const Axis& outer, const Axis& inner) {
  const std::int64_t length = inner.out_length;
  return !outer.folded() && !inner.folded() && !outer.is_channel && !inner.is_channel &&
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
  return !problem.with_indices && is_one_window(outer) && is_one_window(inner) &&
         continues(outer.in_stride, inner.in_stride, inner.in_length) &&
         (!exact || outer.in_length * inner.in_length <= most_exact_terms(type));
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

Status arrange_axes(const Problem& problem, const Layouts& layouts, Arena& arena, Axes& axes) {
  axes = collect(problem, layouts);
  sort_by_memory(axes);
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
