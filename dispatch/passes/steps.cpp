#include "dispatch/passes/steps.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "dispatch/passes/common.hpp"

namespace respool {
namespace {

// The outputs of one Step.
struct Cut {
  std::int32_t tile;
  std::int32_t x;
  std::int32_t count;
};

// A float64 takes two lanes. Their sources are neighbours, so no Step parts them.
std::uint32_t weight_lane(const Filter& filter, std::int64_t entry, std::int64_t lane) {
  if (filter.weights != nullptr) return std::bit_cast<std::uint32_t>(filter.weights[entry]);
  return std::bit_cast<std::array<std::uint32_t, 2>>(filter.precise_weights[entry])[lane % 2];
}

// Cuts rows into Steps, greedily: each takes as many outputs as one load per tap can feed.
// Positions count lanes, so a pixel may be split between two Steps.
class StepPacker {
 public:
  StepPacker(const Axis& axis, const Permutation& params, bool in_place)
      : axis_(axis),
        taps_(static_cast<int>(axis.taps())),
        in_place_(in_place),
        lane_bytes_(params.steps.format.lane_bytes),
        vector_bytes_(params.steps.format.vector_bytes),
        lanes_(vector_bytes_ / lane_bytes_),
        window_(params.steps.format.window_bytes / lane_bytes_),
        loaded_(window_),
        pixel_(params.pixel_bytes / lane_bytes_) {}

  // Lists the source of each lane of the whole row, tap by tap.
  bool expand(Arena& arena) {
    length_ = axis_.out_length * pixel_;
    sources_ = arena.allocate<std::int32_t>(length_ * taps_);
    weights_ = arena.allocate<std::uint32_t>(axis_.filter ? length_ * taps_ : 0);
    if (sources_ == nullptr || weights_ == nullptr) return false;
    const Filter* filter = axis_.filter;
    for (int t = 0; t < taps_; ++t) {
      for (std::int64_t j = 0, x = t * length_; j < axis_.out_length; ++j) {
        const std::int32_t source =
            filter ? filter->sources[j * filter->pitch + t] : axis_.picks[j];
        for (std::int64_t c = 0; c < pixel_; ++c, ++x) {
          sources_[x] = static_cast<std::int32_t>(source * pixel_ + c);
          if (filter) weights_[x] = weight_lane(*filter, j * filter->pitch + t, c);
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

  // Loads no more than the Steps use, so that the last one of a row can be like the others.
  void mask_loads(std::span<const Cut> cuts) {
    loaded_ = 1;
    for (const Cut& cut : cuts) {
      const auto [low, high] = std::minmax_element(sources_ + cut.x, sources_ + cut.x + cut.count);
      loaded_ = std::max<std::int64_t>(loaded_, *high - *low + 1);
    }
  }

  [[nodiscard]] std::int64_t loaded_bytes() const { return loaded_ * lane_bytes_; }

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
      if (in_place_) base = std::clamp<std::int64_t>(axis_.in_length * pixel_ - loaded_, 0, base);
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
  std::int64_t loaded_;
  std::int64_t pixel_;
  std::int64_t length_ = 0;
  std::int32_t* sources_ = nullptr;
  std::uint32_t* weights_ = nullptr;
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

StepFormat format_for(const Vectors& vectors, const Axis& axis, std::int64_t pixel_bytes) {
  constexpr std::int64_t kBlock = 16;
  std::int64_t width = vectors.bytes;
  // Short rows take narrower vectors rather than partial ones.
  const std::int64_t out_row = axis.out_length * pixel_bytes;
  const std::int64_t in_row = axis.in_length * pixel_bytes;
  while (axis.picks != nullptr && width > kBlock &&
         (vectors.masks ? std::max(in_row, out_row) <= width / 2 : out_row < width)) {
    width /= 2;
  }
  // Half vectors lose nothing where few lanes are picked, or every other row starts mid-line.
  if (axis.picks != nullptr && width == kAlignment &&
      (axis.step() > 4 || (out_row % width == width / 2 && out_row < 16 * width))) {
    width /= 2;
  }
  // Where outputs repeat their sources, one block feeds both halves, by the cheapest permute.
  if (axis.picks != nullptr && width == 2 * kBlock && axis.step() <= 0.5 && pixel_bytes <= 4 &&
      in_row >= kBlock) {
    return {width, kBlock, pixel_bytes % 4 != 0 ? 1 : 4};
  }
  if (pixel_bytes % 4 != 0) {
    // If wider pixels repeat still more, one block feeds the widest vector.
    const double spanned =
        axis.step() * static_cast<double>(width) + static_cast<double>(pixel_bytes);
    if (pixel_bytes > 2 && in_row >= kBlock && spanned <= kBlock) return {width, kBlock, 1};
    // Half vectors lose nothing where a window feeds no more than that.
    while (width > vectors.byte_window && axis.step() * static_cast<double>(width) >
                                              1.9 * static_cast<double>(vectors.byte_window)) {
      width /= 2;
    }
    return {width, std::min(width, vectors.byte_window), 1};
  }
  if (vectors.masks) {
    // Where a whole vector would yield one pixel, a block for each of two rows yields two.
    const bool sparse =
        axis.filter != nullptr && pixel_bytes > 4 && pixel_bytes <= kBlock &&
        axis.step() * static_cast<double>(pixel_bytes) > 0.7 * static_cast<double>(width);
    return sparse ? StepFormat{kBlock, kBlock} : StepFormat{width, width};
  }
  if (width != 2 * kBlock) return {width, width};
  // AVX2 is quick only within blocks. One block feeds a whole vector if its sources repeat enough.
  if (axis.step() < 0.63 && pixel_bytes <= kBlock) return {width, kBlock};
  return axis.filter != nullptr ? StepFormat{kBlock, kBlock} : StepFormat{width, width};
}

}  // namespace

bool can_permute(const Job& job, const Buffer& src, int index) {
  const Axis& axis = job.axes[index];
  const std::int64_t pixel_bytes = pixel_of(job, src, index) * bytes_of(src.type);
  const StepFormat format = format_for(job.vectors, axis, pixel_bytes);
  // A load may run past the end of a row only in scratch, or under a mask.
  const bool masked = job.vectors.masks && axis.picks != nullptr;
  return fits_row_table(axis, pixel_bytes / format.lane_bytes) &&
         (masked || src.place == Place::scratch ||
          axis.in_length * pixel_bytes >= format.window_bytes) &&
         is_row_of_pixels(job, src, index);
}

double permuting_cost(const Job& job, const Pass& pass, int index) {
  const Axis& axis = job.axes[index];
  const std::int64_t size = bytes_of(pass.src.type);
  const std::int64_t elements = pixel_of(job, pass.src, index);
  const StepFormat format = format_for(job.vectors, axis, elements * size);
  const auto pixel = static_cast<double>(elements);
  const double lanes = static_cast<double>(format.vector_bytes) / static_cast<double>(size);
  const double window = static_cast<double>(format.window_bytes) / static_cast<double>(size);
  // A permute yields only the outputs whose sources it spans.
  const double step = std::max(axis.step(), 1e-6);
  const double pixels = std::max(window / pixel - 1, 0.0) / step + 0.7 / std::min(step, 1.0);
  const double yield = std::min(std::max(pixels, 1.0) * std::min(pixel, window), lanes);
  const double rows_at_once =
      axis.filter != nullptr && format.vector_bytes < job.vectors.bytes ? 1.6 : 1;
  // The entries of a longer filter do not stay in registers.
  const double per_tap = job.tuning.permute * (axis.taps() > 4 ? 1.6 : 1);
  const double per_step = static_cast<double>(axis.taps()) * per_tap + job.tuning.store;
  return cost_of(job, pass,
                 {.row = static_cast<double>(axis.out_length) * pixel,
                  .lanes = std::max(yield, 1.0),
                  .per_vector = per_step / rows_at_once,
                  .per_row = 2 + job.tuning.part / 2,
                  .parts = 1});
}

Needs permuting_needs(const Job& job, const Pass& pass) {
  // A Step's entries are loaded once for a few rows.
  constexpr std::int64_t kRows = 4;
  const int axis = job.next(pass.src)->axis;
  Needs needs = whole_pixels(job, pass.src, axis);
  const Order& order = pass.src.order;
  if (const auto place = std::find(order.begin(), order.end(), axis); place != order.begin()) {
    needs.in(job.axes, pass.dst, place[-1], kRows, kRows);
  }
  return needs;
}

Status pack_permutation(const Builder& builder, Permutation& params) {
  const int index = builder.folding().axis;
  const Axis& axis = builder.axes[index];
  const AxisTiling& tiling = builder.tiling[index];
  Arena& arena = builder.arena;
  const Buffer& src = builder.pass.src;
  params.pixel_bytes = pixel_of(builder.job, src, index) * bytes_of(src.type);
  params.streams_dst = builder.streams_dst();
  params.steps.format = format_for(builder.job.vectors, axis, params.pixel_bytes);
  StepPacker packer(axis, params, src.place == Place::input || axis.picks != nullptr);
  Arena temporary;
  auto* first_step = arena.allocate<std::int32_t>(tiling.tiles + 1);
  if (first_step == nullptr || !packer.expand(temporary)) return out_of_memory("a plan's tables");
  const std::span<const Cut> cuts = packer.cut(tiling, temporary);
  if (cuts.empty()) return out_of_memory("a plan's tables");
  const std::int64_t most = std::ssize(cuts);
  const std::int64_t window_bytes = params.steps.format.window_bytes;
  if (builder.job.vectors.masks && axis.picks != nullptr &&
      (window_bytes > 32 || axis.in_length * params.pixel_bytes < window_bytes)) {
    packer.mask_loads(cuts);
  }
  params.loaded_bytes = packer.loaded_bytes();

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
  // Nearest waits for memory, so a short table is better than writing rows out of order.
  const std::int64_t few = axis.picks != nullptr && most <= 64
                               ? 1
                               : std::max(most / 8, kMostPeriodicSteps * tiling.tiles);
  const bool periodic = distinct < most && distinct <= few;
  if (!periodic && distinct < most) write_steps(false);
  params.steps = {params.steps.format, taps, periodic, first_step, steps, windows, vectors};
  return {};
}

}  // namespace respool
