// An item is a block of points. Their taps and weights are listed once, and serve every channel.
#include <cstdlib>
#include <limits>

#include "dispatch/sample/sampler.hpp"
#include "kernels/sample/blend.hpp"

namespace respool::sample {
namespace {

constexpr std::size_t kMostTaps = 4 * 4 * 4;
// A table of this many weights fits the first-level cache.
constexpr std::int64_t kTableWeights = 2048;
constexpr std::int64_t kStagedChannels = 32;

// An axis that the points lie along. Only the batch moves the input. Strides are in bytes.
struct PointAxis {
  std::int64_t count = 1;
  std::int64_t grid = 0;
  std::int64_t input = 0;
  std::int64_t output = 0;
  std::int64_t per_item = 1;

  [[nodiscard]] std::int64_t items() const { return ceil_div(count, per_item); }
};

// Innermost first, and merged where they can be. The first never moves the input.
std::array<PointAxis, 4> point_axes(const Layouts& layouts) {
  std::array<PointAxis, 4> axes{};
  std::size_t last = 0;
  for (std::size_t i = layouts.output.shape.size() - 1; i-- > 0;) {
    const std::size_t of_output = i == 0 ? 0 : i + 1;
    const PointAxis next{layouts.output.shape[of_output], byte_stride(*layouts.coordinates, i),
                         i == 0 ? byte_stride(layouts.input, 0) : 0,
                         byte_stride(layouts.output, of_output)};
    if (next.count == 1) continue;
    PointAxis& inner = axes[last];
    if (next.input == 0 && inner.count == 1) {
      inner = next;
    } else if (next.input == 0 && next.grid == inner.count * inner.grid &&
               next.output == inner.count * inner.output) {
      inner.count *= next.count;
    } else {
      axes[++last] = next;
    }
  }
  return axes;
}

class PointSampler : public Sampler {
 public:
  PointSampler(const Compiler& compiler, const GridSample& op, const Layouts& layouts);

  void describe(Writer& out) const override {
    constexpr std::array kNames{"points", "pairs", "channels"};
    out << (vectorized ? "" : "scalar ") << "neighbours, blend " << kNames[static_cast<int>(lanes_)]
        << (transpose_output_ != nullptr ? ", transpose" : "") << "; blocks of "
        << axes_[1].per_item << "x" << axes_[0].per_item << " points";
  }

 private:
  // Returns whether 32 bits hold every offset within an image.
  bool list_taps(const Layout& input);
  void run_item(std::int64_t item, const Buffers& buffers, std::byte* scratch) const override;
  void blend_through_scratch(const Block& block, Blend blend, std::byte* stage) const;

  std::array<PointAxis, 4> axes_;
  Loop channels_;
  DataType type_;
  Neighbours neighbours_;
  Blend::Lanes lanes_ = Blend::Lanes::points;
  std::array<std::int64_t, kMostTaps> taps_{};
  std::int64_t tap_count_ = 1;
  Kernel<Neighbours> list_neighbours_ = nullptr;
  Kernel<Blend> blend_ = nullptr;
  Kernel<Transpose> transpose_output_ =
      nullptr;  // If the output is not contiguous along the lanes.
  // Places in scratch.
  std::int64_t offsets_at_ = 0;
  std::int64_t weights_at_ = 0;
  std::int64_t coordinates_at_ = 0;
  std::int64_t stage_at_ = 0;
};

bool PointSampler::list_taps(const Layout& input) {
  std::int64_t reach = 0;
  for (int a = 0; a < neighbours_.rank; ++a) {
    const std::size_t axis = input.shape.size() - 1 - a;
    const std::int64_t length = input.shape[axis];
    const std::int64_t window = std::min<std::int64_t>(taps_of(neighbours_.op.mode), length);
    neighbours_.axes[a] = {length, window, input.strides[axis]};
    for (std::int64_t tap = tap_count_; tap < tap_count_ * window; ++tap) {
      taps_[tap] = taps_[tap - tap_count_] + byte_stride(input, axis);
    }
    tap_count_ *= window;
    reach += std::abs(input.strides[axis]) * (length - 1);
  }
  return reach <= std::numeric_limits<std::int32_t>::max();
}

PointSampler::PointSampler(const Compiler& compiler, const GridSample& op, const Layouts& layouts)
    : Sampler(compiler),
      axes_(point_axes(layouts)),
      channels_{layouts.input.shape[kChannels], byte_stride(layouts.input, kChannels),
                byte_stride(layouts.output, kChannels)},
      type_(layouts.input.type) {
  const Layout& grid = *layouts.coordinates;
  const std::int64_t size = bytes_of(type_);
  neighbours_ = {.grid_type = grid.type,
                 .precise = type_ == DataType::float64,
                 .op = op,
                 .rank = static_cast<int>(grid.shape.size()) - 2,
                 .axis_stride = byte_stride(grid, grid.shape.size() - 1)};
  const bool has_short_offsets = list_taps(layouts.input);
  list_neighbours_ = choose(compiler, neighbours_, has_short_offsets);

  const GridAxis& width = neighbours_.axes[0];
  if (width.stride == 1 && width.window % 2 == 0) lanes_ = Blend::Lanes::pairs;
  if (channels_.src_stride == size && channels_.count >= 4) lanes_ = Blend::Lanes::channels;
  blend_ = choose(compiler, Blend{type_, lanes_, std::span(taps_).first(tap_count_)});
  const bool along_points = axes_[0].output == size || axes_[0].count == 1;
  const bool along_channels = is_contiguous(layouts.output, kChannels);
  if (has_vectors() && !(lanes_ == Blend::Lanes::channels ? along_channels : along_points)) {
    transpose_output_ = choose(compiler, Transpose{size}, along_points || along_channels);
  }

  const std::int64_t room =
      PointTable::row_length(kTableWeights / std::clamp<std::int64_t>(tap_count_, 4, 16));
  axes_[0].per_item = std::min(axes_[0].count, room);
  const std::int64_t row = PointTable::row_length(axes_[0].per_item);
  axes_[1].per_item = std::min(axes_[1].count, room / row);
  // With a spare group, the rows of the table do not share sets of the cache.
  const std::int64_t capacity = axes_[1].per_item * row + PointTable::kGroup;
  const std::int64_t work_bytes = neighbours_.precise ? 8 : 4;
  neighbours_.table.capacity = capacity;
  offsets_at_ = reserve(capacity * std::int64_t{sizeof(std::int64_t)});
  weights_at_ = reserve(capacity * tap_count_ * work_bytes);
  coordinates_at_ = reserve(capacity * neighbours_.rank * work_bytes);
  if (transpose_output_ != nullptr)
    stage_at_ = reserve((row + PointTable::kGroup) * kStagedChannels * size);

  std::int64_t items = 1;
  auto bytes = static_cast<double>((channels_.count + 1) * (tap_count_ + 1) * work_bytes);
  for (const PointAxis& axis : axes_) {
    items *= axis.items();
    bytes *= static_cast<double>(axis.count);
  }
  share_out(items, bytes);
}

// Row by row, a few channels at a time.
void PointSampler::blend_through_scratch(const Block& block, Blend blend, std::byte* stage) const {
  const std::int64_t size = bytes_of(type_);
  const std::int64_t points = block.columns.count;
  const std::int64_t length = PointTable::row_length(points);
  const bool by_channel = lanes_ == Blend::Lanes::channels;
  for (std::int64_t y = 0; y < block.rows.count; ++y) {
    for (std::int64_t c = 0; c < channels_.count; c += kStagedChannels) {
      const std::int64_t channels = std::min(kStagedChannels, channels_.count - c);
      const std::int64_t point_stride = by_channel ? channels * size : size;
      const std::int64_t channel_stride = by_channel ? size : (length + PointTable::kGroup) * size;
      blend_({.src = block.src + y * block.rows.src_stride + c * channels_.src_stride,
              .dst = stage,
              .columns = {points, 0, point_stride},
              .planes = {channels, channels_.src_stride, channel_stride}},
             blend);
      const Loop over_points{points, point_stride, block.columns.dst_stride};
      const Loop over_channels{channels, channel_stride, channels_.dst_stride};
      transpose_output_({.src = stage,
                         .dst = block.dst + y * block.rows.dst_stride + c * channels_.dst_stride,
                         .columns = by_channel ? over_channels : over_points,
                         .rows = by_channel ? over_points : over_channels},
                        {size});
    }
    blend.table.offsets += length;
    blend.table.weights =
        static_cast<std::byte*>(blend.table.weights) + length * (neighbours_.precise ? 8 : 4);
  }
}

void PointSampler::run_item(std::int64_t item, const Buffers& buffers, std::byte* scratch) const {
  const auto* grid = static_cast<const std::byte*>(buffers.coordinates);
  const auto* src = static_cast<const std::byte*>(buffers.input);
  auto* dst = static_cast<std::byte*>(buffers.output);
  std::array<std::int64_t, 4> counts{};
  for (std::size_t i = 0; i < axes_.size(); ++i) {
    const PointAxis& axis = axes_[i];
    const std::int64_t first = item % axis.items() * axis.per_item;
    item /= axis.items();
    counts[i] = std::min(axis.per_item, axis.count - first);
    grid += first * axis.grid;
    src += first * axis.input;
    dst += first * axis.output;
  }
  Neighbours neighbours = neighbours_;
  neighbours.table.offsets = reinterpret_cast<std::int64_t*>(scratch + offsets_at_);
  neighbours.table.weights = scratch + weights_at_;
  neighbours.table.coordinates = scratch + coordinates_at_;
  list_neighbours_(
      {.src = grid, .columns = {counts[0], axes_[0].grid}, .rows = {counts[1], axes_[1].grid}},
      neighbours);

  const Blend blend{type_, lanes_, std::span(taps_).first(tap_count_), neighbours.table};
  const Block block{.src = src,
                    .dst = dst,
                    .columns = {counts[0], 0, axes_[0].output},
                    .rows = {counts[1], axes_[1].input, axes_[1].output},
                    .planes = channels_};
  if (transpose_output_ == nullptr) return blend_(block, blend);
  blend_through_scratch(block, blend, scratch + stage_at_);
}

}  // namespace

const Runner* plan_grid_sample(const Compiler& compiler, const GridSample& op,
                               const Layouts& layouts) {
  return compiler.arena.copy(PointSampler(compiler, op, layouts));
}

}  // namespace respool::sample
