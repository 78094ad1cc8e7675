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

// A long job's tiles should keep this many workers busy for at least this share of the time. The
// count is fixed, because a plan's tasks do not depend on the threads that run them.
constexpr std::int64_t kWorkers = 16;
constexpr double kLeastBalance = 2.0 / 3;
// A shorter job, of under 100 microseconds or so, is over before that many workers are awake.
constexpr double kLongJobCycles = 200'000;
// Smaller tiles repeat more of each other's edges, which one thread pays for too.
constexpr double kMostTrafficGrowth = 1.2;

double inputs_for(const Axis& axis, std::int64_t outputs) {
  return std::min(
      static_cast<double>(axis.in_length),
      static_cast<double>(outputs - 1) * axis.step() + static_cast<double>(axis.span()));
}

Range filter_range(const Filter& filter, std::int64_t first, std::int64_t count) {
  std::int32_t low = std::numeric_limits<std::int32_t>::max();
  std::int32_t high = 0;
  if (filter.uniform() && filter.pitch == filter.most_taps) {
    // For a lone long row, this loop is much of the planning time. In this form compilers vectorise
    // it.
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

// A lone tile that reads most of an axis takes all of it. Its rows then have no gaps between them,
// and a kernel can treat several as one.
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
  // Some sizes are asked for only because they are quicker. Those are scaled by `share`.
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

  [[nodiscard]] std::int64_t tile_count() const {
    std::int64_t count = 1;
    for (int axis = 0; axis < axes_.rank; ++axis) count *= tiles_along(axis);
    return count;
  }

  // The share of their time that kWorkers are busy, if they take the tiles in rounds.
  [[nodiscard]] double balance() const {
    return full_tiles() / static_cast<double>(round_up(tile_count(), kWorkers));
  }

  // The bytes in the buffers of all tiles together.
  [[nodiscard]] double traffic() const { return full_tiles() * (scratch_bytes() + tensor_bytes()); }

  // A copy with smaller tiles: up to `most` of them, within the limits that `bounds` has.
  [[nodiscard]] Tiler split(std::int64_t most, const Tiler& bounds, bool cuts_folded) const {
    Tiler finer = *this;
    for (int axis = 0; axis < axes_.rank; ++axis) {
      if (axes_[axis].folded() && !cuts_folded) continue;
      const auto [least, multiple] = bounds.limits_[axis];
      const std::int64_t parts = most / (finer.tile_count() / finer.tiles_along(axis));
      const std::int64_t outputs = std::max(ceil_div(axes_[axis].out_length, parts), least);
      finer.resize(axis, std::min(outputs_[axis], round_up(outputs, multiple)));
    }
    return finer;
  }

  [[nodiscard]] const TileShape& shape() const { return outputs_; }

 private:
  [[nodiscard]] std::int64_t tiles_along(int axis) const {
    return ceil_div(axes_[axis].out_length, outputs_[axis]);
  }

  // The count of tiles, in which a short one at an axis's end counts as a fraction.
  [[nodiscard]] double full_tiles() const {
    double count = 1;
    for (int axis = 0; axis < axes_.rank; ++axis) {
      count *= static_cast<double>(axes_[axis].out_length) / static_cast<double>(outputs_[axis]);
    }
    return count;
  }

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

  // Keeps a tile's contiguous runs in this tensor long enough for the hardware's prefetcher.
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

  [[nodiscard]] double tensor_bytes() const {
    return bytes(route_.front().src) + bytes(route_.back().dst);
  }

  // How many times over budget the tile is.
  [[nodiscard]] double excess() const {
    return std::max(scratch_bytes() / tuning_.scratch_bytes, tensor_bytes() / tuning_.tensor_bytes);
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
  TileShape outputs_{};
  PerAxis<double> inputs_{};
};

double cycles_of(const Job& job, Route route) {
  double cycles = (bytes_in(job.axes, job.input) + bytes_in(job.axes, job.output)) /
                  job.tuning.distant_bytes_per_cycle;
  for (const Pass& pass : route) cycles += pass.kind->cost(job, pass);
  return cycles;
}

// Tiles that suit the caches may be too few for many workers, or may leave most of them idle in the
// last round. This looks for the slightest further cut that mends it: first within the wishes that
// `tiler` was made with, and then within smaller shares of them. Long windows make a cut of their
// axes too dear, so last of all it tries the other axes alone.
Tiler balanced(const Job& job, Route route, const Tiler& tiler, double share) {
  if (tiler.balance() >= kLeastBalance || cycles_of(job, route) < kLongJobCycles) return tiler;
  for (const bool cuts_folded : {true, false}) {
    // The borders of long windows make tiles unequal, which a second round evens out.
    const std::int64_t fewest = round_up(tiler.tile_count(), (cuts_folded ? 1 : 2) * kWorkers);
    for (const double smaller : {share, share / 4, share / 16}) {
      const Tiler bounds(job, route, smaller);
      for (std::int64_t most = fewest; most < fewest + 4 * kWorkers; most += kWorkers) {
        const Tiler finer = tiler.split(most, bounds, cuts_folded);
        if (finer.traffic() > kMostTrafficGrowth * tiler.traffic()) break;
        if (finer.balance() >= kLeastBalance) return finer;
      }
    }
  }
  return tiler;
}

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

TileShape choose_tile_shape(const Job& job, Route route) {
  // The sizes that the passes like on each axis multiply, and together may overflow every cache. If
  // they do, all are scaled down.
  constexpr double kLeastShare = 1.0 / 64;
  for (double share = 1;; share /= 4) {
    const Tiler tiler(job, route, share);
    if (share <= kLeastShare || tiler.scratch_bytes() <= 2 * job.tuning.cached_bytes) {
      return balanced(job, route, tiler, share).shape();
    }
  }
}

Status cut_into_tiles(const Axes& axes, const TileShape& shape, Arena& arena, Tiling& tiling) {
  for (int axis = 0; axis < axes.rank; ++axis) {
    tiling[axis] = {shape[axis], ceil_div(axes[axis].out_length, shape[axis]), 0};
    RESPOOL_TRY(find_inputs(axes[axis], arena, tiling[axis]));
  }
  return {};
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
