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
  if (filter.uniform() && filter.pitch == filter.most_taps) {
    // Compilers vectorise this loop, which a lone long row makes much of its planning.
    for (const std::int32_t source :
         std::span(filter.sources + first * filter.pitch, count * filter.pitch)) {
      low = std::min(low, source);
      high = std::max(high, source);
    }
    return {low, high - low + 1, first, count};
  }
  for (std::int64_t j = first; j < first + count; ++j) {
    const std::int32_t* sources = filter.sources + j * filter.pitch;
    low = std::min(low, sources[0]);
    high = std::max(high, sources[filter.counts[j] - 1]);
  }
  return {low, high - low + 1, first, count};
}

// A lone tile that reads most of an axis takes all of it, so that its rows can run on into each
// other.
Range rounded_to_whole(const Axis& axis, const AxisTiling& tiling, Range range) {
  if (tiling.tiles > 1 || 4 * range.in_count < 3 * axis.in_length) return range;
  range.in_begin = 0;
  range.in_count = axis.in_length;
  return range;
}

// Sets `inputs` and `ranges`.
Status find_inputs(const Axis& axis, Arena& arena, AxisTiling& cut) {
  if (axis.filter != nullptr) {
    auto* ranges = arena.allocate<Range>(cut.tiles);
    if (ranges == nullptr) return out_of_memory("a plan's tables");
    for (std::int64_t tile = 0, first = 0; tile < cut.tiles; ++tile, first += cut.outputs) {
      ranges[tile] = rounded_to_whole(
          axis, cut,
          filter_range(*axis.filter, first, std::min(cut.outputs, axis.out_length - first)));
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
  // What only gains speed is asked for in this `share`.
  Tiler(const Job& job, Route route, double share)
      : tuning_(job.tuning), axes_(job.axes), route_(route), share_(share) {
    for (int axis = 0; axis < axes_.rank; ++axis) resize(axis, axes_[axis].out_length);
    for (const Pass& pass : route) note(pass, needs_of(job, pass));
    // Channels are cut at whole cache lines.
    if (!axes_[axes_.last()].folded()) limits_[axes_.last()].multiple = kAlignment;
    note_runs(job.input);
    note_runs(job.output);
    // The outer axes are cut first, so that tiles are long runs of memory.
    bool any_cut = false;
    for (int axis = 0; axis < axes_.rank; ++axis) {
      if (excess() > (any_cut ? tuning_.second_level : 1)) shrink(axis);
      any_cut |= outputs_[axis] > 1 && outputs_[axis] < axes_[axis].out_length;
    }
  }

  [[nodiscard]] double scratch_bytes() const {
    double scratch = 0;
    for (const Pass& pass : route_.subspan(1)) scratch += bytes(pass.src);
    return scratch;
  }

  Status write(Arena& arena, Tiling& tiling) const {
    for (int axis = 0; axis < axes_.rank; ++axis) {
      tiling[axis] = {outputs_[axis], ceil_div(axes_[axis].out_length, outputs_[axis]), 0};
      RESPOOL_TRY(find_inputs(axes_[axis], arena, tiling[axis]));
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
      if (const double least = std::max(needs.least[index], share_ * needs.liked[index]);
          least > 1) {
        require(index, least);
      }
      limits_[index].multiple = std::max(limits_[index].multiple, needs.multiple[index]);
      const Axis& axis = axes_[index];
      if (pass.src.place != Place::scratch || !axis.folded() || pass.src.folded[index] ||
          !pass.dst.folded[index]) {
        continue;
      }
      // Picks may come in any order, so a tile holds all the inputs of their axis.
      const double step = axis.mean_step();
      const double edges = (static_cast<double>(axis.span()) - step) / step;
      require(index, axis.picks != nullptr ? static_cast<double>(axis.out_length)
                                           : std::max(share_ * kOwnRowsPerEdgeRow, 1.0) * edges);
    }
  }

  // Keeps the runs of memory in one of the caller's tensors long, if it is the larger side.
  void note_runs(const Buffer& tensor) {
    const double run = share_ * tuning_.shortest_run;
    auto inside = static_cast<double>(bytes_of(tensor.type));
    for (int i = axes_.rank - 1; i >= 0 && inside < run; --i) {
      const int axis = tensor.order[i];
      const double longer = std::max(axes_[axis].step(), 1.0);
      require(axis, run / inside / longer);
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
    const double tensors = bytes(route_.front().src) + bytes(route_.back().dst);
    return std::max(scratch_bytes() / tuning_.scratch_bytes, tensors / tuning_.tensor_bytes);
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
  double share_;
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
  // The wishes of several axes multiply, and together may overflow every cache.
  constexpr double kLeastShare = 1.0 / 64;
  for (double share = 1;; share /= 4) {
    const Tiler tiler(job, route, share);
    if (share <= kLeastShare || tiler.scratch_bytes() <= 2 * job.tuning.cached_bytes) {
      return tiler.write(arena, tiling);
    }
  }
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
  const std::int64_t end = clip(windows.start(first + count - 1) + windows.span());
  return rounded_to_whole(axis, tiling, {begin, end - begin, first, count, tile});
}

}  // namespace respool
