#include "dispatch/tiling.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "tables/errors.hpp"
#include "tables/types.hpp"

namespace respool {
namespace {

// A tile's stages should fit the first-level cache. Rather than cut rows short, they may grow to
// a few times that in the second.
constexpr double kScratchBudget = 32 * 1024;
constexpr double kSecondLevel = 4;
// A tile is also the least work that a thread takes.
constexpr double kTensorBudget = 256 * 1024;
// Shorter runs of elements lose the prefetcher, and smaller tiles are mostly overhead.
constexpr double kShortestRun = 1024;
// Windows that overlap are bound by their comparisons, and gain more from a cache than a stream.
constexpr double kShortestComparedRun = 64;
// A tile recomputes its neighbour's edge rows, so it should have this many times more of its own.
constexpr double kOwnRowsPerEdgeRow = 4;
// Several vectors in flight hide the latency of a fold.
constexpr std::int64_t kFewestInLanes = 32;
constexpr std::int64_t kPermutedRows = 4;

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
      cut.inputs = std::max(cut.inputs, ranges[tile].in_count);
    }
    cut.ranges = ranges;
  } else if (axis.windows == nullptr) {
    cut.inputs = axis.picks != nullptr ? axis.in_length : cut.outputs;
  } else if (cut.tiles == 1) {
    cut.inputs = axis.in_length;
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
  Tiler(const Job& job, const Route& route) : job_(job), axes_(job.axes), route_(route) {
    for (int axis = 0; axis < axes_.rank; ++axis) resize(axis, axes_[axis].out_length);
    for (int i = 1; i < route.leg_count; ++i) staged_ |= ~route.stages[i].folded;
    for (int i = 0; i < route.leg_count; ++i) {
      note_leg(route.legs[i], route.stages[i], route.stages[i + 1]);
    }
    // Channels are cut at whole cache lines.
    if (!axes_[axes_.rank - 1].folded()) limits_[axes_.rank - 1].multiple = kAlignment;
    note_runs(route.stages[0]);
    note_runs(route.stages[route.leg_count]);
  }

  // Cuts the outer axes first, so that tiles are long runs of memory.
  Status run(Arena& arena, Tiling& tiling) {
    bool any_cut = false;
    for (int index = 0; index < axes_.rank; ++index) {
      const Axis& axis = axes_[index];
      if (excess() > (any_cut ? kSecondLevel : 1)) shrink(index);
      any_cut |= outputs_[index] > 1 && outputs_[index] < axis.out_length;
      AxisTiling& cut = tiling[index];
      cut = {outputs_[index], ceil_div(axis.out_length, outputs_[index]), 0};
      if (!axis.folded() || staged_[index] || route_.looks_for_nan) {
        RESPOOL_TRY(find_inputs(axis, arena, cut));
      }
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

  // Makes the axis, as long as it is in `stage`, at least `least` long.
  void require_in(const Stage& stage, int axis, std::int64_t least, std::int64_t multiple) {
    if (stage.folded[axis] || !axes_[axis].folded()) {
      require(axis, static_cast<double>(least));
      limits_[axis].multiple = std::max(limits_[axis].multiple, multiple);
    } else {
      require(axis, static_cast<double>(least) / std::max(axes_[axis].step(), 1e-6));
    }
  }

  void note_leg(const Leg& leg, const Stage& src, const Stage& dst) {
    if (leg.shape == Shape::pairs) staged_.set(axes_.rank - 1);
    if (leg.shape == Shape::unzip) require(innermost(axes_, src), kUnzippedChannels);
    if (leg.shape == Shape::transpose) {
      const std::int64_t lanes = job_.kernels.vector_bytes / bytes_of(dst.type);

      require_in(dst, innermost(axes_, dst), std::max(lanes, kFewestInLanes), lanes);
    }
    for (int axis = 0; leg.op == Op::pick && src.place == Place::scratch && axis < axes_.rank;
         ++axis) {
      if (axes_[axis].picks != nullptr) require(axis, static_cast<double>(axes_[axis].out_length));
    }
    if (leg.axis == kNoAxis) return;
    for (int index = 0; index < axes_.rank; ++index) {
      if ((src.place != Place::scratch && !route_.looks_for_nan) ||
          (index != leg.axis && !leg.outer_axes[index])) {
        continue;
      }
      const Axis& axis = axes_[index];
      const double edge = static_cast<double>(axis.span()) - axis.step();
      require(index, kOwnRowsPerEdgeRow * edge / std::max(axis.step(), 1e-6));
    }
    if (leg.shape == Shape::sliding) {
      require(leg.axis, 2 * static_cast<double>(axes_[leg.axis].span()));
    }
    if (leg.shape == Shape::along || leg.shape == Shape::shuffle || leg.shape == Shape::stepped) {
      // These take whole pixels, and permutes share their tables among a few rows.
      int i = axes_.rank - 1;
      for (; src.order[i] != leg.axis; --i) {
        require(src.order[i], static_cast<double>(axes_[src.order[i]].out_length));
      }
      if (i > 0 && leg.shape != Shape::stepped) {
        require_in(dst, src.order[i - 1], kPermutedRows, kPermutedRows);
      }
    }
  }

  // Keeps the runs of memory in one of the caller's tensors long, if it is the larger side.
  void note_runs(const Stage& tensor) {
    const double shortest = route_.looks_for_nan && !axes_[axes_.rank - 1].folded()
                                ? kShortestComparedRun
                                : kShortestRun;
    double inside = 1;
    for (int i = axes_.rank - 1; i >= 0 && inside < shortest; --i) {
      const int axis = tensor.order[i];
      const double longer = std::max(axes_[axis].step(), 1.0);
      require(axis, shortest / inside / longer);
      inside *= static_cast<double>(std::max(axes_[axis].in_length, axes_[axis].out_length));
    }
  }

  [[nodiscard]] double bytes(const Stage& stage) const {
    auto size = static_cast<double>(bytes_of(stage.type) * (stage.positions ? 2 : 1));
    for (int axis = 0; axis < axes_.rank; ++axis) {
      size *= stage.folded[axis] ? static_cast<double>(outputs_[axis]) : inputs_[axis];
    }
    return size;
  }

  // How many times over budget the tile is.
  [[nodiscard]] double excess() const {
    double scratch = 0;
    for (int i = 1; i < route_.leg_count; ++i) scratch += bytes(route_.stages[i]);
    // A search for NaN should leave the input in cache for the first fold.
    if (route_.looks_for_nan) scratch += bytes(route_.stages[0]);
    const double tensors = bytes(route_.stages[0]) + bytes(route_.stages[route_.leg_count]);
    return std::max(scratch / kScratchBudget, tensors / kTensorBudget);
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

  const Job& job_;
  const Axes& axes_;
  const Route& route_;
  AxisSet staged_;  // The folded axes whose inputs are counted from the tile's first.
  PerAxis<Limits> limits_{};
  PerAxis<std::int64_t> outputs_{};
  PerAxis<double> inputs_{};
};

}  // namespace

Status choose_tiling(const Job& job, const Route& route, Arena& arena, Tiling& tiling) {
  return Tiler(job, route).run(arena, tiling);
}

Range tile_range(const Axis& axis, const AxisTiling& tiling, std::int64_t tile) {
  if (tiling.ranges != nullptr) return tiling.ranges[tile];
  const std::int64_t first = tile * tiling.outputs;
  const std::int64_t count = std::min(tiling.outputs, axis.out_length - first);
  if (!axis.folded()) return {first, count, first, count};
  if (tiling.inputs == 0 || axis.picks != nullptr) return {0, axis.in_length, first, count};
  const Windows& windows = *axis.windows;
  if (windows.adaptive) {
    const std::int64_t begin = windows.at(first).first;
    const Window last = windows.at(first + count - 1);
    return {begin, last.first + last.count - begin, first, count};
  }
  const auto clip = [&](std::int64_t at) {
    return std::clamp<std::int64_t>(at, 0, axis.in_length);
  };
  const std::int64_t begin = clip(windows.start(first));
  return {begin, clip(windows.start(first + count - 1) + windows.span()) - begin, first, count};
}

}  // namespace respool
