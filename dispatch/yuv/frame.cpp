// A frame's tasks. The first fill what lies outside the crop, and each of the rest resizes and
// colours a range of tiles.
#include <cstdlib>

#include "dispatch/program/find_kernel.hpp"
#include "dispatch/yuv/family.hpp"
#include "dispatch/yuv/planes.hpp"
#include "kernels/common/moves.hpp"
#include "kernels/yuv/colour.hpp"
#include "tables/checks.hpp"

namespace respool::yuv {
namespace {

constexpr std::int64_t kMostTileTasks = 64;

class FrameRunner : public Runner {
 public:
  Status plan(const Compiler& compiler, const Frame& frame, const Layouts& layouts);

  Status run(std::int64_t first, std::int64_t end, const Buffers& buffers,
             std::byte* scratch) const override {
    const std::int64_t fills = fills_ != nullptr ? fills_->task_count : 0;
    if (first < fills) RESPOOL_TRY(fills_->run(first, std::min(end, fills), buffers, scratch));
    if (end <= fills) return {};
    const auto tile_at = [&](std::int64_t task) {
      return share(planes_.tile_count(), std::max(task, fills) - fills, tile_tasks_);
    };
    for (std::int64_t tile = tile_at(first), stop = tile_at(end); tile < stop; ++tile) {
      colour(planes_.resize(tile, buffers, scratch), static_cast<std::byte*>(buffers.output),
             scratch + planes_.scratch_size());
    }
    return {};
  }

  void describe(Writer& out) const override {
    if (tile_tasks_ == 0) {
      out << (fills_ != nullptr ? "extrapolation" : "nothing to do");
      return;
    }
    planes_.describe(out);
    out << (colours_in_vectors_ ? "; yuv/colour" : "; scalar yuv/colour")
        << (interleave_ != nullptr ? ", move/transpose" : "");
  }

 private:
  void choose_kernels(const Compiler& compiler);
  void colour(const ResizedTile& tile, std::byte* output, std::byte* stage) const;
  [[nodiscard]] std::int64_t stage_row_bytes() const {
    return round_up(planes_.tile_width() * bytes_of(params_.dst_type), kAlignment);
  }

  const Runner* fills_ = nullptr;
  Planes planes_;
  std::int64_t tile_tasks_ = 0;
  // Of the output, in bytes: where the crop's inside begins, and the stride of each axis.
  std::int64_t origin_ = 0;
  std::int64_t channel_stride_ = 0;
  std::int64_t row_stride_ = 0;
  std::int64_t column_stride_ = 0;
  Colour params_;
  bool colours_in_vectors_ = false;
  std::array<Kernel<Colour>, 2> colour_{};  // For each chroma step.
  // Set if the output has pixels. Each row is then coloured into scratch, and interleaved from
  // there.
  Kernel<move::Transpose> interleave_ = nullptr;
};

Status FrameRunner::plan(const Compiler& compiler, const Frame& frame, const Layouts& layouts) {
  const Layout& output = layouts.output;
  vectorized = true;
  if (is_empty(output.shape)) return {};
  // An extrapolation value is a level of RGB, whatever the planes' type.
  RESPOOL_TRY(compiler.make_extrapolation(frame.output, {{DataType::uint8}, output}, fills_));
  static_cast<Runner&>(*this) = *fills_;
  const AxisTable& rows = frame.output.axes[1];
  const AxisTable& columns = frame.output.axes[2];
  if (rows.out_length == 0 || columns.out_length == 0) return {};

  RESPOOL_TRY(planes_.plan(compiler, frame, layouts));
  channel_stride_ = byte_stride(output, 0);
  row_stride_ = byte_stride(output, 1);
  column_stride_ = byte_stride(output, 2);
  origin_ = rows.out_begin * row_stride_ + columns.out_begin * column_stride_;
  params_ = {.dst_type = output.type, .matrix = frame.matrix};
  for (int c = 0; c < 3; ++c) {
    params_.scales[c] = frame.output.scale_of(c);
    params_.biases[c] = frame.output.bias_of(c);
  }
  choose_kernels(compiler);
  const double written =
      3.0 * static_cast<double>(rows.out_length * columns.out_length * bytes_of(output.type));
  if (interleave_ == nullptr && written > compiler.machine.tuning.unfetched_output_bytes) {
    params_.write_ahead = 2 * kFarAhead;
  }

  tile_tasks_ = std::min(planes_.tile_count(), kMostTileTasks);
  task_count += tile_tasks_;
  scratch_size = std::max(scratch_size, planes_.scratch_size() + 3 * stage_row_bytes());
  work += planes_.work() + written;
  vectorized &= planes_.vectorized() && colours_in_vectors_;
  return {};
}

void FrameRunner::choose_kernels(const Compiler& compiler) {
  const std::int64_t size = bytes_of(params_.dst_type);
  const bool has_planes = column_stride_ == size || column_stride_ == 0;
  const Vectors& vectors = compiler.machine.vectors;
  colours_in_vectors_ =
      vectors.bytes > 0 && (has_planes || std::abs(channel_stride_) == size) &&
      has_typed_kernel<Colour::takes>(vectors, DataType::float32, params_.dst_type);
  Colour params = params_;
  for (params.chroma_step = 1; params.chroma_step <= 2; ++params.chroma_step) {
    colour_[params.chroma_step - 1] =
        find_kernel(colours_in_vectors_ ? compiler.target : Target::scalar, params);
  }
  if (colours_in_vectors_ && !has_planes)
    interleave_ = find_kernel(compiler.target, move::Transpose{size});
}

void FrameRunner::colour(const ResizedTile& tile, std::byte* output, std::byte* stage) const {
  const Area& area = tile.area;
  const Kernel<Colour> kernel = colour_[tile.chroma_step - 1];
  Colour params = params_;
  params.u = tile.u;
  params.v = tile.v;
  params.chroma_step = tile.chroma_step;
  Block block{.src = reinterpret_cast<const std::byte*>(tile.y),
              .dst = output + origin_ + area.top * row_stride_ + area.left * column_stride_,
              .columns = {area.width, sizeof(float), column_stride_},
              .rows = {area.height, planes_.row_bytes(), row_stride_},
              .planes = {3, 0, channel_stride_}};
  if (interleave_ == nullptr) return kernel(block, params);

  // BGR is a view whose channels run backwards. Its planes are staged in that order.
  const std::int64_t size = bytes_of(params.dst_type);
  const bool is_reversed = channel_stride_ < 0;
  std::byte* const pixels = block.dst + (is_reversed ? 2 * channel_stride_ : 0);
  block.dst = stage + (is_reversed ? 2 * stage_row_bytes() : 0);
  block.planes.dst_stride = is_reversed ? -stage_row_bytes() : stage_row_bytes();
  block.rows.count = 1;
  const std::int64_t chroma_row =
      planes_.row_bytes() / std::int64_t{sizeof(float)} * tile.chroma_step;
  for (std::int64_t y = 0; y < area.height; ++y) {
    block.src = reinterpret_cast<const std::byte*>(tile.y) + y * planes_.row_bytes();
    params.u = tile.u + y * chroma_row;
    params.v = tile.v + y * chroma_row;
    kernel(block, params);
    interleave_({.src = stage,
                 .dst = pixels + y * row_stride_,
                 .columns = {area.width, size, column_stride_},
                 .rows = {3, stage_row_bytes(), size}},
                {size});
  }
}

}  // namespace

Status plan_frame(const Compiler& compiler, const ResizeYuv& op, const Layouts& layouts,
                  const Runner*& runner) {
  Frame frame;
  RESPOOL_TRY(pose_frame(op, layouts, compiler.arena, frame));
  FrameRunner* made = compiler.arena.copy(FrameRunner());
  if (made == nullptr) return out_of_memory("a plan");
  runner = made;
  return made->plan(compiler, frame, layouts);
}

}  // namespace respool::yuv
