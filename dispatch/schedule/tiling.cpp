#include "dispatch/schedule/tiling.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "tables/errors.hpp"
#include "tables/types.hpp"

namespace respool {
namespace {

// A tile recomputes its neighbour's edge rows, so it should have this many times more of its own.
constexpr double kOwnRowsPerEdgeRow = 4;

double inputs_for(const Axis& axis, std::int64_t outputs) {
  return std::min(
      static_cast<double>(axis.in_length),
      static_cast<double>(outputs - 1) * axis.step() + static_cast<double>(axis.span()));
}

Range filter_range(const Filter& filter, std::int64_t first, std::int64_t count) {
  std::int32_t low = std::numeric_limits<std::int32_t>::max();
  std::int32_t high = 0;
  for (std::int64_t j = first; j < first + count; ++j) {
    const std::int32_t* sources = filter.sources + j * filter.pitch;
    low = std::min(low, sources[0]);
    high = std::max(high, sources[filter.counts[j] - 1]);
  }
  return {low, high - low + 1, first, count};
}

// Sets `inputs` and `ranges`.
Status find_inputs(const Axis& axis, Arena& arena, AxisTiling& cut) {
  if (axis.filter != nullptr) {
    auto* ranges = arena.allocate<Range>(cut.tiles);
    if (ranges == nullptr) return out_of_memory("a plan's tables");
    for (std::int64_t tile = 0, first = 0; tile < cut.tiles; ++tile, first += cut.outputs) {
      ranges[tile] =
          filter_range(*axis.filter, first, std::min(cut.outputs, axis.out_length - first));
      ranges[tile].tile = tile;
      cut.inputs = std::max(cut.inputs, ranges[tile].in_count);
    }
    cut.ranges = ranges;
  } else if (axis.windows == nullptr) {
    cut.inputs = axis.picks != nullptr ? axis.in_length : cut.outputs;
  } else if (cut.tiles == 1) {
    cut.inputs = std::max<std::int64_t>(tile_range(axis, cut, 0).in_count, 1);
  } else {
    const std::int64_t rounding = axis.windows->adaptive ? 2 : 0;
    cut.inputs = std::min(axis.in_length,
                          static_cast<std::int64_t>(inputs_for(axis, cut.outputs)) + rounding);
  }
  return {};
}

struct Limits {
  std::int64_t least = 1;
  std::int64_t multiple = 1;
};

class Tiler {
 public:
  Tiler(const Job& job, Route route) : tuning_(job.tuning), axes_(job.axes), route_(route) {
    for (int axis = 0; axis < axes_.rank; ++axis) resize(axis, axes_[axis].out_length);
    for (const Pass& pass : route) note(pass, needs_of(job, pass));
    // Channels are cut at whole cache lines.
    if (!axes_[axes_.last()].folded()) limits_[axes_.last()].multiple = kAlignment;
    note_runs(job.input);
    note_runs(job.output);
  }

  // Cuts the outer axes first, so that tiles are long runs of memory.
  Status run(Arena& arena, Tiling& tiling) {
    bool any_cut = false;
    for (int index = 0; index < axes_.rank; ++index) {
      const Axis& axis = axes_[index];
      if (excess() > (any_cut ? tuning_.second_level : 1)) shrink(index);
      any_cut |= outputs_[index] > 1 && outputs_[index] < axis.out_length;
      AxisTiling& cut = tiling[index];
      cut = {outputs_[index], ceil_div(axis.out_length, outputs_[index]), 0};
      RESPOOL_TRY(find_inputs(axis, arena, cut));
    }
    return {};
  }

 private:
  void resize(int axis, std::int64_t outputs) {
    outputs_[axis] = outputs;
    inputs_[axis] = inputs_for(axes_[axis], outputs);
  }

  void require(int axis, double least) {
    const auto length = static_cast<double>(axes_[axis].out_length);
    limits_[axis].least = std::max(limits_[axis].least,
                                   static_cast<std::int64_t>(std::ceil(std::min(least, length))));
  }

  void note(const Pass& pass, const Needs& needs) {
    for (int index = 0; index < axes_.rank; ++index) {
      if (needs.least[index] > 1) require(index, needs.least[index]);
      limits_[index].multiple = std::max(limits_[index].multiple, needs.multiple[index]);
      const Axis& axis = axes_[index];
      if (pass.src.place != Place::scratch || !axis.folded() || pass.src.folded[index] ||
          !pass.dst.folded[index]) {
        continue;
      }
      // Picks may come in any order, so a tile holds all the inputs of their axis.
      const double edge = static_cast<double>(axis.span()) - axis.step();
      require(index, axis.picks != nullptr
                         ? static_cast<double>(axis.out_length)
                         : kOwnRowsPerEdgeRow * edge / std::max(axis.step(), 1e-6));
    }
  }

  // Keeps the runs of memory in one of the caller's tensors long, if it is the larger side.
  void note_runs(const Buffer& tensor) {
    auto inside = static_cast<double>(bytes_of(tensor.type));
    for (int i = axes_.rank - 1; i >= 0 && inside < tuning_.shortest_run; --i) {
      const int axis = tensor.order[i];
      const double longer = std::max(axes_[axis].step(), 1.0);
      require(axis, tuning_.shortest_run / inside / longer);
      inside *= static_cast<double>(std::max(axes_[axis].in_length, axes_[axis].out_length));
    }
  }

  [[nodiscard]] double bytes(const Buffer& buffer) const {
    auto size = static_cast<double>(bytes_of(buffer.type) * (buffer.positions ? 2 : 1));
    for (int axis = 0; axis < axes_.rank; ++axis) {
      size *= buffer.folded[axis] ? static_cast<double>(outputs_[axis]) : inputs_[axis];
    }
    return size;
  }

  // How many times over budget the tile is.
  [[nodiscard]] double excess() const {
    double scratch = 0;
    for (const Pass& pass : route_.subspan(1)) scratch += bytes(pass.src);
    const double tensors = bytes(route_.front().src) + bytes(route_.back().dst);
    return std::max(scratch / tuning_.scratch_bytes, tensors / tuning_.tensor_bytes);
  }

  // The excess is close to linear in a tile's length, so two samples give the length that fits.
  void shrink(int axis) {
    const auto [least, multiple] = limits_[axis];
    const std::int64_t length = axes_[axis].out_length;
    if (least >= length) return;
    const double at_length = excess();
    resize(axis, least);
    const double at_least = excess();
    const double share = at_least < 1 ? (1 - at_least) / (at_length - at_least) : 0;
    const std::int64_t fitting =
        least + static_cast<std::int64_t>(share * static_cast<double>(length - least));
    const std::int64_t even =
        ceil_div(length, ceil_div(length, std::max(fitting / multiple * multiple, least)));
    resize(axis, std::min(length, round_up(std::max(even, least), multiple)));
  }

  const Tuning& tuning_;
  const Axes& axes_;
  Route route_;
  PerAxis<Limits> limits_{};
  PerAxis<std::int64_t> outputs_{};
  PerAxis<double> inputs_{};
};

}  // namespace

void Needs::in(const Axes& axes, const Buffer& buffer, int axis, std::int64_t count,
               std::int64_t unit) {
  const bool counts_outputs = buffer.folded[axis] || !axes[axis].folded();
  least[axis] =
      static_cast<double>(count) / (counts_outputs ? 1 : std::max(axes[axis].step(), 1e-6));
  if (counts_outputs) multiple[axis] = unit;
}

Needs needs_of(const Job& job, const Pass& pass) {
  return pass.kind->needs != nullptr ? pass.kind->needs(job, pass) : Needs{};
}

Status choose_tiling(const Job& job, Route route, Arena& arena, Tiling& tiling) {
  return Tiler(job, route).run(arena, tiling);
}

Range tile_range(const Axis& axis, const AxisTiling& tiling, std::int64_t tile) {
  if (tiling.ranges != nullptr) return tiling.ranges[tile];
  const std::int64_t first = tile * tiling.outputs;
  const std::int64_t count = std::min(tiling.outputs, axis.out_length - first);
  if (!axis.folded()) return {first, count, first, count, tile};
  if (axis.picks != nullptr) return {0, axis.in_length, first, count, tile};
  const Windows& windows = *axis.windows;
  if (windows.adaptive) {
    const std::int64_t begin = windows.at(first).first;
    const Window last = windows.at(first + count - 1);
    return {begin, last.first + last.count - begin, first, count, tile};
  }
  const auto clip = [&](std::int64_t at) {
    return std::clamp<std::int64_t>(at, 0, axis.in_length);
  };
  const std::int64_t begin = clip(windows.start(first));
  return {begin, clip(windows.start(first + count - 1) + windows.span()) - begin, first, count,
          tile};
}

}  // namespace respool
