#include "dispatch/passes/patches.hpp"

#include <algorithm>
#include <bit>
#include <tuple>
#include <utility>

#include "dispatch/passes/common.hpp"

namespace respool {
namespace {

std::int64_t patch_lanes(const Job& job, PatchLoads loads) {
  return job.vectors.bytes / bytes_of(DataType::float32) / (loads == PatchLoads::halves ? 2 : 1);
}

// The elements from which one tap is picked.
std::int64_t loaded_elements(const Job& job, PatchLoads loads) {
  return (loads == PatchLoads::adjacent ? 2 : 1) * job.vectors.bytes / bytes_of(DataType::float32);
}

// The sources of one output that those must span.
std::int64_t loaded_span(const Axis& axis, PatchLoads loads) {
  return axis.span() - (loads == PatchLoads::apart ? axis.taps() / 2 : 0);
}

// A place in an output row.
struct Cursor {
  std::int64_t output;
  std::int64_t channel;
};

// Where in the whole row a Patch loads for the earlier half of its taps, and for the later half.
using Starts = std::array<std::int64_t, 2>;

// Cuts rows into Patches, greedily: each takes as many outputs as its loads can feed.
class PatchPacker {
 public:
  PatchPacker(const Builder& builder, int axis, PatchLoads loads)
      : axis_(builder.axes[axis]),
        pooling_(builder.pooling()),
        taps_(axis_.taps()),
        pixel_(pixel_of(builder.job, builder.pass.src, axis)),
        lanes_(patch_lanes(builder.job, loads)),
        apart_(loads == PatchLoads::apart),
        loaded_(loaded_elements(builder.job, loads)),
        // In scratch a load may run past the end of a row.
        last_window_(std::max<std::int64_t>(
            axis_.in_length * pixel_ - (builder.src.place == Place::input ? loaded_ : 0), 0)) {}

  // Calls `visit(patch, its first output, how many it computes)` for each Patch of a tile.
  template <class Visit>
  void cut(const Range& range, Visit visit) const {
    const std::int64_t length = range.out_count * pixel_;
    for (std::int64_t x = 0; x < length;) {
      Cursor first{range.out_begin + x / pixel_, x % pixel_};
      Starts starts{};
      std::int64_t count = fitting(first, std::min(lanes_, length - x), starts);
      // Whole pixels, so that the next Patch can be the same.
      if (is_regular() && first.channel == 0 && count > pixel_) count -= count % pixel_;
      // A whole vector that overlaps the last is quicker to store than a partial one.
      if (const std::int64_t back = length - lanes_; back >= 0 && x > back) {
        const Cursor earlier{range.out_begin + back / pixel_, back % pixel_};
        if (Starts low{}; fitting(earlier, lanes_, low) == lanes_) {
          std::tie(x, first, count, starts) = std::tuple(back, earlier, lanes_, low);
        }
      }
      for (std::int64_t& start : starts) start = std::min(start, last_window_);
      Patch patch{static_cast<std::int32_t>(starts[0] - range.in_begin * pixel_),
                  static_cast<std::int32_t>(starts[1] - range.in_begin * pixel_),
                  static_cast<std::int32_t>(x),
                  static_cast<std::int32_t>(std::min(lanes_, length - x))};
      if (is_regular() && first.channel == 0 && count % pixel_ == 0) {
        repeat(first.output, count, starts[0], length - x, patch);
      }
      visit(patch, first, count);
      x += count * patch.repeats;
    }
  }

  // `vectors` is zeroed.
  void write(Cursor at, std::int64_t count, Starts starts, std::int32_t* vectors) const {
    for (std::int64_t lane = 0; lane < count; ++lane, advance(at)) {
      const auto set = [&](std::int64_t tap, std::int64_t source, std::int32_t factor) {
        vectors[2 * tap * lanes_ + lane] = static_cast<std::int32_t>(
            source * pixel_ + at.channel - starts[2 * tap < taps_ ? 0 : 1]);
        vectors[(2 * tap + 1) * lanes_ + lane] = factor;
      };
      if (const Filter* filter = axis_.filter) {
        for (std::int64_t t = 0, entry = at.output * filter->pitch; t < taps_; ++t, ++entry) {
          set(t, filter->sources[entry], std::bit_cast<std::int32_t>(filter->weights[entry]));
        }
        continue;
      }
      // A window that is cut short repeats its first tap, which a sum masks out.
      const Window taps = axis_.windows->at(at.output);
      for (std::int64_t t = 0; t < taps_; ++t) {
        const bool real = t < taps.count;
        set(t, taps.first + (real ? t * axis_.windows->dilation : 0), real ? -1 : 0);
      }
      vectors[2 * taps_ * lanes_ + lane] =
          std::bit_cast<std::int32_t>(pooling_.scale(static_cast<double>(taps.divisor)));
    }
  }

 private:
  [[nodiscard]] bool is_regular() const {
    return axis_.windows != nullptr && !axis_.windows->adaptive;
  }

  void advance(Cursor& at) const {
    if (++at.channel == pixel_) at = {at.output + 1, 0};
  }

  // The first and the last source of an output that one of its loads feeds.
  [[nodiscard]] std::pair<std::int64_t, std::int64_t> reach(std::int64_t output, int load) const {
    if (const Filter* filter = axis_.filter) {
      const std::int64_t taps = apart_ ? taps_ / 2 : taps_;
      const std::int32_t* sources = filter->sources + output * filter->pitch + load * taps;
      return {sources[0], sources[taps - 1]};
    }
    const Window taps = axis_.windows->at(output);
    return {taps.first, taps.first + (taps.count - 1) * axis_.windows->dilation};
  }

  // How many of `most` elements can share one of the loads, from `low`.
  std::int64_t fitting(Cursor at, std::int64_t most, int load, std::int64_t& low) const {
    low = axis_.in_length * pixel_;
    std::int64_t high = 0;
    for (std::int64_t count = 0; count < most; ++count, advance(at)) {
      const auto [first, last] = reach(at.output, load);
      const std::int64_t lowest = std::min(low, first * pixel_ + at.channel);
      high = std::max(high, last * pixel_ + at.channel);
      if (high - lowest >= loaded_) return count;
      low = lowest;
    }
    return most;
  }

  // The same for all the loads.
  std::int64_t fitting(Cursor at, std::int64_t most, Starts& starts) const {
    const std::int64_t count = fitting(at, most, 0, starts[0]);
    starts[1] = starts[0];
    return apart_ ? fitting(at, count, 1, starts[1]) : count;
  }

  // Repeats a Patch for as long as its windows are full, and its loads and stores fit the rows.
  void repeat(std::int64_t first, std::int64_t count, std::int64_t window, std::int64_t room,
              Patch& patch) const {
    const Windows& windows = *axis_.windows;
    const std::int64_t outputs = count / pixel_;
    if (room < lanes_ + count || windows.start(first) < 0 || windows.stride > loaded_) return;
    const std::int64_t advance = outputs * windows.stride;
    const std::int64_t spare =
        windows.in_length - windows.span() - windows.start(first + outputs - 1);
    const std::int64_t more = std::min(
        {spare / advance, (last_window_ - window) / (advance * pixel_), (room - lanes_) / count});
    if (more <= 0) return;
    patch.repeats += static_cast<std::int32_t>(more);
    patch.src_advance = static_cast<std::int32_t>(advance * pixel_);
    patch.dst_advance = static_cast<std::int32_t>(count);
  }

  const Axis& axis_;
  Pooling pooling_;
  std::int64_t taps_;
  std::int64_t pixel_;
  std::int64_t lanes_;
  bool apart_;
  std::int64_t loaded_;
  std::int64_t last_window_;
};

}  // namespace

bool can_patch(const Job& job, const Buffer& src, int index, PatchLoads loads) {
  const Axis& axis = job.axes[index];
  const std::int64_t pixel = pixel_of(job, src, index);
  const std::int64_t loaded = loaded_elements(job, loads);
  return pixel < kNarrowestRow && (loaded_span(axis, loads) - 1) * pixel < loaded &&
         fits_row_table(axis, pixel) && is_row_of_pixels(job, src, index) &&
         (job.vectors.masks || src.place == Place::scratch || axis.in_length * pixel >= loaded);
}

double patch_yield(const Job& job, const Buffer& src, int index, PatchLoads loads) {
  const Axis& axis = job.axes[index];
  const auto lanes = static_cast<double>(patch_lanes(job, loads));
  const auto pixel = static_cast<double>(pixel_of(job, src, index));
  const double spare = static_cast<double>(loaded_elements(job, loads)) / pixel -
                       static_cast<double>(loaded_span(axis, loads));
  return std::clamp(std::floor(spare / std::max(axis.step(), 1e-6) + 1) * pixel, 1.0, lanes);
}

Status pack_patches(const Builder& builder, int index, PatchLoads loads, Patches& params) {
  const Axis& axis = builder.axes[index];
  const AxisTiling& tiling = builder.tiling[index];
  const std::int64_t pixel = pixel_of(builder.job, builder.pass.src, index);
  const std::int64_t lanes = patch_lanes(builder.job, loads);
  if (builder.src.place == Place::input &&
      axis.in_length * pixel < loaded_elements(builder.job, loads)) {
    params.short_row = axis.in_length * pixel;
  }
  params.loads = loads;
  params.taps = axis.taps();
  const PatchPacker packer(builder, index, loads);
  std::int64_t total = 0;
  for (std::int64_t tile = 0; tile < tiling.tiles; ++tile) {
    packer.cut(tile_range(axis, tiling, tile),
               [&](const Patch&, Cursor, std::int64_t) { ++total; });
  }

  const std::int64_t size = (2 * params.taps + (axis.windows != nullptr ? 1 : 0)) * lanes;
  auto* first_patch = builder.arena.allocate<std::int32_t>(tiling.tiles + 1);
  auto* patches = builder.arena.allocate<Patch>(total);
  auto* vectors = builder.arena.allocate<std::int32_t>(total * size);
  if (!first_patch || !patches || !vectors) return out_of_memory("a plan's tables");
  std::fill_n(vectors, total * size, 0);
  std::int32_t made = 0;
  for (std::int64_t tile = 0; tile < tiling.tiles; ++tile) {
    const Range range = tile_range(axis, tiling, tile);
    first_patch[tile] = made;
    packer.cut(range, [&](const Patch& patch, Cursor first, std::int64_t count) {
      const std::int64_t edge = range.in_begin * pixel;
      packer.write(first, count, {edge + patch.src_offset, edge + patch.later_offset},
                   vectors + made * size);
      patches[made++] = patch;
    });
  }
  first_patch[tiling.tiles] = made;
  params.entries_per_patch = size;
  params.first = first_patch;
  params.list = patches;
  params.vectors = vectors;
  return {};
}

}  // namespace respool
