#include "dispatch/packing.hpp"

#include <algorithm>
#include <cstring>

#include "tables/errors.hpp"
#include "tables/types.hpp"

namespace respool {
namespace {

// The outputs of one Step.
struct Cut {
  std::int32_t tile;
  std::int32_t x;
  std::int32_t count;
};

// Cuts rows into Steps, greedily: each takes as many outputs as one load per tap can feed.
// Positions count lanes, so a pixel may be split between two Steps.
class StepPacker {
 public:
  StepPacker(const Axis& axis, const Setup& setup)
      : axis_(axis),
        taps_(static_cast<int>(axis.taps())),
        in_place_(setup.streams_src),
        lane_bytes_(setup.steps.format.lane_bytes),
        vector_bytes_(setup.steps.format.vector_bytes),
        lanes_(vector_bytes_ / lane_bytes_),
        window_(setup.steps.format.window_bytes / lane_bytes_),
        pixel_(setup.pixel * bytes_of(setup.src_type) / lane_bytes_) {}

  // Lists the source of each lane of the whole row, tap by tap.
  bool expand(Arena& arena) {
    length_ = axis_.out_length * pixel_;
    sources_ = arena.allocate<std::int32_t>(length_ * taps_);
    weights_ = arena.allocate<float>(axis_.filter ? length_ * taps_ : 0);
    if (sources_ == nullptr || weights_ == nullptr) return false;
    const Filter* filter = axis_.filter;
    for (int t = 0; t < taps_; ++t) {
      for (std::int64_t j = 0, x = t * length_; j < axis_.out_length; ++j) {
        const std::int32_t source =
            filter ? filter->sources[j * filter->pitch + t] : axis_.picks[j];
        for (std::int64_t c = 0; c < pixel_; ++c, ++x) {
          sources_[x] = static_cast<std::int32_t>(source * pixel_ + c);
          if (filter) weights_[x] = filter->weights[j * filter->pitch + t];
        }
      }
    }
    return true;
  }

  // Empty if memory runs out.
  [[nodiscard]] std::span<const Cut> cut(const AxisTiling& tiling, Arena& arena) const {
    auto* cuts = arena.allocate<Cut>(length_);
    std::size_t made = 0;
    for (std::int32_t tile = 0; cuts != nullptr && tile < tiling.tiles; ++tile) {
      const Range range = tile_range(axis_, tiling, tile);
      const std::int64_t begin = range.out_begin * pixel_;
      const std::int64_t end = begin + range.out_count * pixel_;
      for (std::int64_t x = begin; x < end; x += cuts[made++].count) {
        // A whole vector that overlaps the last is quicker to store than a partial one.
        if (const std::int64_t back = end - lanes_;
            x > back && back >= begin && fitting(back, lanes_) == lanes_) {
          x = back;
        }
        cuts[made] = {tile, static_cast<std::int32_t>(x),
                      static_cast<std::int32_t>(fitting(x, std::min(lanes_, end - x)))};
      }
    }
    return {cuts, made};
  }

  [[nodiscard]] std::int64_t bytes_per_step() const {
    return taps_ * vector_bytes_ * (axis_.filter ? 2 : 1);
  }

  [[nodiscard]] Step step(const Range& range, std::int64_t x) const {
    const std::int64_t offset = x - range.out_begin * pixel_;
    return {static_cast<std::int32_t>(offset * lane_bytes_),
            static_cast<std::int32_t>(std::min(lanes_, range.out_count * pixel_ - offset) *
                                      lane_bytes_)};
  }

  // `vectors` is zeroed.
  void write(const Range& range, std::int64_t x, std::int64_t count, std::int32_t* windows,
             std::byte* vectors) const {
    for (int t = 0; t < taps_; ++t, vectors += bytes_per_step() / taps_) {
      const std::int32_t* sources = sources_ + t * length_ + x;
      std::int64_t base = *std::min_element(sources, sources + count);
      if (in_place_) base = std::min(base, axis_.in_length * pixel_ - window_);
      windows[t] = static_cast<std::int32_t>((base - range.in_begin * pixel_) * lane_bytes_);
      const auto write_lanes = [&]<class Lane>(Lane* lanes, Lane first, Lane step) {
        for (std::int64_t i = 0; i < count; ++i) {
          lanes[i] = first + step * static_cast<Lane>(sources[i] - base);
        }
      };
      if (lane_bytes_ == 1) {
        write_lanes.operator()<std::uint8_t>(reinterpret_cast<std::uint8_t*>(vectors), 0, 1);
      } else {
        // By byte, lane k is bytes 4k to 4k + 3.
        const bool by_byte = window_ * lane_bytes_ <= 16;
        write_lanes(reinterpret_cast<std::int32_t*>(vectors), by_byte ? 0x03020100 : 0,
                    by_byte ? 0x04040404 : 1);
      }
      if (axis_.filter) {
        std::memcpy(vectors + vector_bytes_, weights_ + t * length_ + x, count * sizeof(float));
      }
    }
  }

 private:
  // How many of the `most` outputs from x have each tap's sources within one window.
  [[nodiscard]] std::int64_t fitting(std::int64_t x, std::int64_t most) const {
    for (int t = 0; t < taps_; ++t) {
      const std::int32_t* sources = sources_ + t * length_ + x;
      std::int32_t low = sources[0];
      std::int32_t high = low;
      for (std::int64_t i = 1; i < most; ++i) {
        low = std::min(low, sources[i]);
        high = std::max(high, sources[i]);
        if (high - low >= window_) most = i;
      }
    }
    return most;
  }

  const Axis& axis_;
  int taps_;
  bool in_place_;
  std::int64_t lane_bytes_;
  std::int64_t vector_bytes_;
  std::int64_t lanes_;
  std::int64_t window_;
  std::int64_t pixel_;
  std::int64_t length_ = 0;
  std::int32_t* sources_ = nullptr;
  float* weights_ = nullptr;
};

// Makes `next` one more repeat of `step`, which has the same vectors, if it lies where that would.
bool extend(Step& step, const std::int32_t* windows, const Step& next,
            const std::int32_t* next_windows, int taps) {
  const std::int32_t src_distance = next_windows[0] - windows[0];
  const std::int32_t dst_distance = next.dst_offset - step.dst_offset;
  for (int t = 1; t < taps; ++t) {
    if (next_windows[t] - windows[t] != src_distance) return false;
  }
  if (next.bytes != step.bytes) return false;
  if (step.repeats == 1) {
    step.src_advance = src_distance;
    step.dst_advance = dst_distance;
  } else if (src_distance != step.repeats * step.src_advance ||
             dst_distance != step.repeats * step.dst_advance) {
    return false;
  }
  ++step.repeats;
  return true;
}

}  // namespace

Status pack_steps(const Axis& axis, const AxisTiling& tiling, Arena& arena, Setup& setup) {
  StepPacker packer(axis, setup);
  Arena temporary;
  auto* first_step = arena.allocate<std::int32_t>(tiling.tiles + 1);
  if (first_step == nullptr || !packer.expand(temporary)) return out_of_memory("a plan's tables");
  const std::span<const Cut> cuts = packer.cut(tiling, temporary);
  if (cuts.empty()) return out_of_memory("a plan's tables");
  const std::int64_t most = std::ssize(cuts);

  const int taps = static_cast<int>(axis.taps());
  const std::int64_t size = packer.bytes_per_step();
  auto* steps = arena.allocate<Step>(most);
  auto* windows = arena.allocate<std::int32_t>(most * taps);
  auto* vectors = arena.allocate<std::byte>(most * size);
  if (!steps || !windows || !vectors) return out_of_memory("a plan's tables");
  const auto write_steps = [&](bool periodic) {
    std::int32_t count = 0;
    const Cut* cut = cuts.data();
    for (std::int32_t tile = 0; tile < tiling.tiles; ++tile) {
      const Range range = tile_range(axis, tiling, tile);
      first_step[tile] = count;
      for (; cut != cuts.data() + most && cut->tile == tile; ++cut) {
        std::byte* own = vectors + count * size;
        std::int32_t* own_windows = windows + std::int64_t{count} * taps;
        std::memset(own, 0, size);
        packer.write(range, cut->x, cut->count, own_windows, own);
        steps[count] = packer.step(range, cut->x);
        const bool repeats =
            periodic && count > first_step[tile] && std::memcmp(own - size, own, size) == 0 &&
            extend(steps[count - 1], own_windows - taps, steps[count], own_windows, taps);
        if (!repeats) ++count;
      }
    }
    return first_step[tiling.tiles] = count;
  };
  // Repeats pay only if they leave a few Steps for the edges.
  constexpr std::int64_t kMostPeriodicSteps = 3;
  const std::int64_t distinct = write_steps(true);
  const bool periodic =
      distinct < most && distinct <= std::max(most / 8, kMostPeriodicSteps * tiling.tiles);
  if (!periodic && distinct < most) write_steps(false);
  setup.steps = {setup.steps.format, taps, periodic, first_step, steps, windows, vectors};
  return {};
}

}  // namespace respool
