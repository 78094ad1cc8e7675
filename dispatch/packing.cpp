#include "dispatch/packing.hpp"

#include <algorithm>
#include <cstring>

#include "tables/errors.hpp"
#include "tables/types.hpp"

namespace respool {
namespace {

constexpr std::int64_t kMostLanes = kAlignment / sizeof(float);

// Cuts rows into Steps, greedily: each takes as many outputs as one load per tap can feed.
// Positions count lanes, so a pixel may be split between two Steps.
class StepPacker {
 public:
  StepPacker(const Axis& axis, const KernelSet& kernels, const Setup& setup)
      : axis_(axis),
        taps_(static_cast<int>(axis.taps())),
        lane_bytes_(setup.steps.lane_bytes),
        vector_bytes_(kernels.vector_bytes),
        lanes_(kernels.vector_bytes / lane_bytes_),
        window_(lane_bytes_ == 1 ? kernels.byte_window : lanes_),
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

  // Calls `visit(x, count)` for each Step of a tile.
  template <class Visit>
  void cut(const Range& range, Visit visit) const {
    const std::int64_t begin = range.out_begin * pixel_;
    const std::int64_t end = begin + range.out_count * pixel_;
    for (std::int64_t x = begin; x < end;) {
      // A whole vector that overlaps the last is quicker to store than a partial one.
      if (const std::int64_t back = end - lanes_;
          x > back && back >= begin && fitting(back, lanes_) == lanes_)
        x = back;
      const std::int64_t count = fitting(x, std::min(lanes_, end - x));
      visit(x, count);
      x += count;
    }
  }

  [[nodiscard]] std::int64_t bytes_per_step() const {
    return taps_ * vector_bytes_ * (axis_.filter ? 2 : 1);
  }

  [[nodiscard]] Step step(const Range& range, std::int64_t x) const {
    const std::int64_t offset = x - range.out_begin * pixel_;
    return {static_cast<std::int32_t>(offset * lane_bytes_),
            static_cast<std::int32_t>(std::min(lanes_, range.out_count * pixel_ - offset))};
  }

  // `vectors` is zeroed.
  void write(const Range& range, bool in_place, std::int64_t x, std::int64_t count,
             std::int32_t* windows, std::byte* vectors) const {
    for (int t = 0; t < taps_; ++t, vectors += bytes_per_step() / taps_) {
      const std::int32_t* sources = sources_ + t * length_ + x;
      std::int64_t base = *std::min_element(sources, sources + count);
      if (in_place) base = std::min(base, axis_.in_length * pixel_ - window_);
      windows[t] = static_cast<std::int32_t>((base - range.in_begin * pixel_) * lane_bytes_);
      const auto write_lanes = [&]<class Lane>(Lane* lanes) {
        for (std::int64_t i = 0; i < count; ++i) lanes[i] = static_cast<Lane>(sources[i] - base);
      };
      if (lane_bytes_ == 1) {
        write_lanes(reinterpret_cast<std::uint8_t*>(vectors));
      } else {
        write_lanes(reinterpret_cast<std::int32_t*>(vectors));
      }
      if (axis_.filter)
        std::memcpy(vectors + vector_bytes_, weights_ + t * length_ + x, count * sizeof(float));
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
  std::int64_t lane_bytes_;
  std::int64_t vector_bytes_;
  std::int64_t lanes_;
  std::int64_t window_;
  std::int64_t pixel_;
  std::int64_t length_ = 0;
  std::int32_t* sources_ = nullptr;
  float* weights_ = nullptr;
};

}  // namespace

Status pack_steps(const Axis& axis, const AxisTiling& tiling, const KernelSet& kernels,
                  bool in_place, Arena& arena, Setup& setup) {
  StepPacker packer(axis, kernels, setup);
  Arena temporary;
  auto* first_step = arena.allocate<std::int32_t>(tiling.tiles + 1);
  if (first_step == nullptr || !packer.expand(temporary)) return out_of_memory("a plan's tables");
  std::int32_t count = 0;
  for (std::int64_t tile = 0; tile < tiling.tiles; ++tile) {
    first_step[tile] = count;
    packer.cut(tile_range(axis, tiling, tile), [&](std::int64_t, std::int64_t) { ++count; });
  }
  first_step[tiling.tiles] = count;

  const int taps = static_cast<int>(axis.taps());
  auto* steps = arena.allocate<Step>(count);
  auto* windows = arena.allocate<std::int32_t>(std::int64_t{count} * taps);
  auto* vectors = arena.allocate<std::byte>(count * packer.bytes_per_step());
  if (!steps || !windows || !vectors) return out_of_memory("a plan's tables");
  std::memset(vectors, 0, count * packer.bytes_per_step());
  for (std::int64_t tile = 0, s = 0; tile < tiling.tiles; ++tile) {
    const Range range = tile_range(axis, tiling, tile);
    packer.cut(range, [&](std::int64_t x, std::int64_t outputs) {
      steps[s] = packer.step(range, x);
      packer.write(range, in_place, x, outputs, windows + s * taps,
                   vectors + s * packer.bytes_per_step());
      ++s;
    });
  }
  setup.steps = {taps, setup.steps.lane_bytes, first_step, steps, windows, vectors};
  return {};
}

Status pack_scales(Arena& arena, Setup& setup) {
  const Windows& windows = *setup.windows;
  setup.scale = reciprocal(windows.kernel);
  const std::int64_t last = windows.out_length - 1;
  if (windows.all_full() ||
      (windows.divisor_counts_padding && windows.at(last).divisor == windows.kernel))
    return {};
  const std::int64_t length = windows.out_length * setup.pixel + kMostLanes;
  auto* scales = arena.allocate<float>(length);
  if (scales == nullptr) return out_of_memory("a plan's tables");
  std::fill_n(scales, length, setup.scale);
  const auto set = [&](std::int64_t j) {
    std::fill_n(scales + j * setup.pixel, setup.pixel, reciprocal(windows.at(j).divisor));
  };
  for (std::int64_t j = 0; j <= last && windows.start(j) < 0; ++j) set(j);
  for (std::int64_t j = last; j >= 0 && windows.start(j) + windows.span() > windows.in_length; --j)
    set(j);
  setup.scales = scales;
  return {};
}

Status pack_factors(const Problem& problem, DataType in_type, Arena& arena,
                    ChannelFactors& factors) {
  const AxisTable axis =
      problem.channel_axis ? problem.axes[*problem.channel_axis] : AxisTable{.out_length = 1};
  const std::int64_t length = axis.out_length + kMostLanes;
  auto* scales = arena.allocate<float>(length);
  auto* biases = arena.allocate<float>(length);
  if (scales == nullptr || biases == nullptr) return out_of_memory("a plan's tables");
  for (std::int64_t i = 0; i < length; ++i) {
    scales[i] = problem.scale_of(axis.out_begin + i % axis.out_length);
    biases[i] = problem.bias_of(axis.out_begin + i % axis.out_length);
  }
  const ValueRange range = range_of(in_type);
  factors = {axis.out_length,    factors.interleaved, scales,       biases,
             !is_float(in_type), range.lowest,        range.highest};
  return {};
}

}  // namespace respool
