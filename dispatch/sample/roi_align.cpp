// An item is one box over a block of channels. Its height is folded first, into columns whose
// channels are contiguous, and then its width. A planar input is transposed in between. Where
// that order is far too costly, the two axes trade places when the plan is made.
#include "dispatch/sample/sampler.hpp"
#include "kernels/common/elements.hpp"
#include "kernels/sample/fold_bins.hpp"
#include "tables/errors.hpp"

namespace respool::sample {
namespace {

constexpr std::size_t kBatch = 0;
constexpr std::size_t kHeight = 2;
constexpr std::size_t kWidth = 3;

// The bytes of columns that the first-level cache should hold, and the most for a row of bins.
constexpr std::int64_t kColumnBytes = 16 * 1024;
constexpr std::int64_t kMostColumnBytes = 1 << 20;
// The floats of the widest vector.
constexpr std::int64_t kLanes = 16;

// The input columns that a box reads: a run of them, or if that is sparse, a list.
struct Columns {
  std::int64_t first = 0;
  std::int64_t count = 0;
  const std::int32_t* picks = nullptr;
};

// Some rows of bins over a block of channels, and where those begin in the tensors.
struct BinRows {
  const std::byte* src;
  std::byte* dst;
  const Bin* bins;
  std::int64_t count;
  std::int64_t channels;
};

class BoxSampler : public Sampler {
 public:
  // If `swapped`, the height and the width of `op` and `layouts` have traded places.
  BoxSampler(const Compiler& compiler, const RoiAlign& op, const Layouts& layouts, bool swapped);

  [[nodiscard]] Status check(const Buffers& buffers) const override {
    for (std::int64_t box = 0; box < output_.shape[kBatch]; ++box) {
      const std::int64_t image = image_of(box, buffers);
      if (0 <= image && image < input_.shape[kBatch]) continue;
      return invalid("batch_indices has %s, but each must be at least 0 and below %s",
                     Text(image).c_str(), Text(input_.shape[kBatch]).c_str());
    }
    return {};
  }

  void describe(Writer& out) const override {
    out << (vectorized ? "" : "scalar ") << (swapped_ ? "bins 3, " : "bins 2, ")
        << (planar_ ? "transpose, " : "") << (swapped_ ? "bins 2" : "bins 3")
        << (staged_ ? ", transpose" : "") << "; blocks of " << block_ << " channels";
  }

 private:
  [[nodiscard]] std::int64_t image_of(std::int64_t box, const Buffers& buffers) const {
    return scalar::read<std::int64_t>(reinterpret_cast<const std::byte*>(buffers.batch_indices) +
                                      box * index_stride_);
  }

  void run_item(std::int64_t item, const Buffers& buffers, std::byte* scratch) const override;
  BinAxis axis_in(std::byte* scratch, std::size_t axis) const;
  std::int64_t cut(const BinAxis& axis, const std::byte* begin) const;
  Columns list_columns(std::span<BinTap> taps, std::byte* scratch) const;
  void fold_height(const BinRows& bin_rows, const Columns& columns, std::byte* scratch) const;
  void fold_width(const BinRows& bin_rows, const Bin* bins, std::byte* scratch) const;

  RoiAlign op_;
  Layout input_;
  Layout output_;
  Layout rois_;
  std::int64_t index_stride_;
  bool swapped_;
  bool planar_;
  bool staged_;  // Whether the output is transposed out of scratch.
  std::int64_t work_bytes_;
  std::int64_t block_ = 0;
  std::int64_t column_bytes_ = 0;
  FoldBins height_fold_;
  FoldBins width_fold_;
  Kernel<FoldBins> fold_height_ = nullptr;
  Kernel<FoldBins> fold_width_ = nullptr;
  Kernel<Transpose> transpose_input_ = nullptr;
  Kernel<Transpose> transpose_output_ = nullptr;
  // Places in scratch. The tables are those of the height and the width.
  std::array<std::int64_t, 2> bins_at_{};
  std::array<std::int64_t, 2> taps_at_{};
  std::int64_t picks_at_ = 0;
  std::int64_t columns_at_ = 0;
  std::int64_t untransposed_at_ = 0;
};

BoxSampler::BoxSampler(const Compiler& compiler, const RoiAlign& op, const Layouts& layouts,
                       bool swapped)
    : Sampler(compiler),
      op_(op),
      input_(layouts.input),
      output_(layouts.output),
      rois_(*layouts.coordinates),
      index_stride_(byte_stride(*layouts.indices, 0)),
      swapped_(swapped),
      planar_(has_vectors() && input_.strides[kChannels] != 1 && is_contiguous(input_, kWidth)),
      staged_(has_vectors() && output_.strides[kChannels] != 1),
      work_bytes_(input_.type == DataType::float64 ? 8 : 4) {
  const bool precise = work_bytes_ == 8;
  const DataType work_type = precise ? DataType::float64 : DataType::float32;
  height_fold_ = {{input_.type, work_type, precise}, op.mode == RoiMode::max};
  width_fold_ = {{work_type, input_.type, precise}, op.mode == RoiMode::max};
  fold_height_ = choose(compiler, height_fold_, planar_ || is_contiguous(input_, kChannels));
  fold_width_ = choose(compiler, width_fold_);
  if (planar_) transpose_input_ = choose(compiler, Transpose{work_bytes_});
  if (staged_) {
    transpose_output_ =
        choose(compiler, Transpose{bytes_of(input_.type)}, is_contiguous(output_, kWidth));
  }

  std::int64_t most_taps = 0;
  for (const std::size_t axis : {kHeight, kWidth}) {
    most_taps = BinAxis{input_.shape[axis], output_.shape[axis]}.most_taps(op);
    bins_at_[axis - kHeight] = reserve(output_.shape[axis] * std::int64_t{sizeof(Bin)});
    taps_at_[axis - kHeight] = reserve(most_taps * std::int64_t{sizeof(BinTap)});
  }
  const std::int64_t most_columns =
      std::min(input_.shape[kWidth], planar_ ? kMostExtent : most_taps);
  const std::int64_t channel_bytes =
      round_up(std::max(most_columns, op.output_width), kLanes) * work_bytes_;
  // A few planes stay in cache from box to box. Interleaved channels are read in long runs.
  const std::int64_t channels = input_.shape[kChannels];
  block_ = std::clamp<std::int64_t>(kMostColumnBytes / channel_bytes, 1,
                                    planar_ ? 2 * kLanes : 32 * kLanes);
  block_ = std::min(block_, channels);
  column_bytes_ = std::max(kColumnBytes, block_ * channel_bytes);
  picks_at_ = reserve(planar_ ? 0 : most_columns * std::int64_t{sizeof(std::int32_t)});
  columns_at_ = reserve(column_bytes_);
  untransposed_at_ = reserve(planar_ || staged_ ? column_bytes_ : 0);

  // A bin usually reads about 16 inputs.
  const std::int64_t boxes = output_.shape[kBatch];
  share_out(ceil_div(channels, block_) * boxes,
            16.0 * static_cast<double>(boxes * channels * op.output_height * op.output_width) *
                static_cast<double>(work_bytes_));
}

BinAxis BoxSampler::axis_in(std::byte* scratch, std::size_t axis) const {
  return {input_.shape[axis], output_.shape[axis],
          reinterpret_cast<Bin*>(scratch + bins_at_[axis - kHeight]),
          reinterpret_cast<BinTap*>(scratch + taps_at_[axis - kHeight])};
}

// A roi is x1, y1, x2, y2, so an axis's end lies two entries after its beginning.
std::int64_t BoxSampler::cut(const BinAxis& axis, const std::byte* begin) const {
  const auto cut_in = [&]<class Work>(Work /*zero*/) {
    return axis.cut(op_, respool::scalar::load<Work>(rois_.type, begin),
                    respool::scalar::load<Work>(rois_.type, begin + 2 * byte_stride(rois_, 1)));
  };
  return height_fold_.precise ? cut_in(0.0) : cut_in(0.0F);
}

// Makes the taps' positions count over the columns.
Columns BoxSampler::list_columns(std::span<BinTap> taps, std::byte* scratch) const {
  if (taps.empty()) return {};
  const auto [least, most] =
      std::minmax_element(taps.begin(), taps.end(),
                          [](const BinTap& a, const BinTap& b) { return a.position < b.position; });
  Columns columns{least->position, most->position - least->position + 1};
  if (planar_) {
    // Whole vectors are quicker than parts, even with columns that nothing reads.
    const std::int64_t width = input_.shape[kWidth];
    columns.count = std::min(round_up(columns.count, kLanes / 2), width);
    columns.first = std::min(columns.first, width - columns.count);
  } else if (columns.count > std::ssize(taps)) {
    auto* picks = reinterpret_cast<std::int32_t*>(scratch + picks_at_);
    for (std::int32_t i = 0; i < std::ssize(taps); ++i)
      picks[i] = std::exchange(taps[i].position, i);
    return {0, std::ssize(taps), picks};
  }
  for (BinTap& tap : taps) tap.position -= static_cast<std::int32_t>(columns.first);
  return columns;
}

// Leaves [column][row][channel] in scratch.
void BoxSampler::fold_height(const BinRows& bin_rows, const Columns& columns,
                             std::byte* scratch) const {
  FoldBins fold = height_fold_;
  fold.bins = bin_rows.bins;
  const std::int64_t pixel = bin_rows.channels * work_bytes_;
  const Loop along_width{columns.count, byte_stride(input_, kWidth), bin_rows.count * pixel, 0,
                         columns.picks};
  Block block{.src = bin_rows.src + columns.first * along_width.src_stride,
              .dst = scratch + columns_at_,
              .columns = {bin_rows.channels, byte_stride(input_, kChannels), work_bytes_},
              .rows = {bin_rows.count, byte_stride(input_, kHeight), pixel},
              .planes = along_width};
  if (!planar_) return fold_height_(block, fold);

  const std::int64_t line = round_up(columns.count, kLanes) * work_bytes_;
  block.dst = scratch + untransposed_at_;
  block.planes = {bin_rows.channels, byte_stride(input_, kChannels), line};
  block.rows.dst_stride = bin_rows.channels * line;
  block.columns = {columns.count, along_width.src_stride, work_bytes_};
  fold_height_(block, fold);
  transpose_input_({.src = block.dst,
                    .dst = scratch + columns_at_,
                    .columns = {columns.count, work_bytes_, along_width.dst_stride},
                    .rows = {bin_rows.count * bin_rows.channels, line, work_bytes_}},
                   {work_bytes_});
}

void BoxSampler::fold_width(const BinRows& bin_rows, const Bin* bins, std::byte* scratch) const {
  FoldBins fold = width_fold_;
  fold.bins = bins;
  const std::int64_t pixel = bin_rows.channels * work_bytes_;
  Block block{.src = scratch + columns_at_,
              .dst = bin_rows.dst,
              .columns = {bin_rows.channels, work_bytes_, byte_stride(output_, kChannels)},
              .rows = {op_.output_width, bin_rows.count * pixel, byte_stride(output_, kWidth)},
              .planes = {bin_rows.count, pixel, byte_stride(output_, kHeight)}};
  if (!staged_) return fold_width_(block, fold);

  const std::int64_t size = bytes_of(output_.type);
  block.dst = scratch + untransposed_at_;
  block.columns = {bin_rows.count * bin_rows.channels, work_bytes_, size};
  block.rows.dst_stride = block.columns.count * size;
  block.planes = {};
  fold_width_(block, fold);
  for (std::int64_t y = 0; y < bin_rows.count; ++y) {
    transpose_output_(
        {.src = block.dst + y * bin_rows.channels * size,
         .dst = bin_rows.dst + y * byte_stride(output_, kHeight),
         .columns = {bin_rows.channels, size, byte_stride(output_, kChannels)},
         .rows = {op_.output_width, block.rows.dst_stride, byte_stride(output_, kWidth)}},
        {size});
  }
}

void BoxSampler::run_item(std::int64_t item, const Buffers& buffers, std::byte* scratch) const {
  const std::int64_t box = item % output_.shape[kBatch];
  const std::int64_t channel = item / output_.shape[kBatch] * block_;
  const std::byte* roi =
      static_cast<const std::byte*>(buffers.coordinates) + box * byte_stride(rois_, 0);
  const BinAxis height = axis_in(scratch, kHeight);
  const BinAxis width = axis_in(scratch, kWidth);
  const std::byte* x1 = roi;
  const std::byte* y1 = roi + byte_stride(rois_, 1);
  if (swapped_) std::swap(x1, y1);
  cut(height, y1);
  const Columns columns =
      list_columns({width.taps, static_cast<std::size_t>(cut(width, x1))}, scratch);

  const std::int64_t channels = std::min(block_, input_.shape[kChannels] - channel);
  const std::int64_t row_bytes =
      round_up(std::max(columns.count, op_.output_width), kLanes) * channels * work_bytes_;
  const std::int64_t rows = std::max<std::int64_t>(kColumnBytes / row_bytes, 1);
  const std::byte* src = static_cast<const std::byte*>(buffers.input) +
                         image_of(box, buffers) * byte_stride(input_, kBatch) +
                         channel * byte_stride(input_, kChannels);
  std::byte* dst = static_cast<std::byte*>(buffers.output) + box * byte_stride(output_, kBatch) +
                   channel * byte_stride(output_, kChannels);
  for (std::int64_t y = 0; y < op_.output_height; y += rows) {
    const BinRows bin_rows{src, dst + y * byte_stride(output_, kHeight), height.bins + y,
                           std::min(rows, op_.output_height - y), channels};
    if (columns.count > 0) fold_height(bin_rows, columns, scratch);
    fold_width(bin_rows, width.bins, scratch);
  }
}

// Folding the height first leaves the output's height times the input's width. If that dwarfs both
// tensors, the other order leaves less than either. It reads planes slowly, so it must gain much.
bool height_first_is_costly(const Dims& input, const Dims& output) {
  constexpr std::int64_t kMostGrowth = 16;
  return output[kHeight] * input[kWidth] >
         kMostGrowth * (input[kHeight] * input[kWidth] + output[kHeight] * output[kWidth]);
}

}  // namespace

const Runner* plan_roi_align(const Compiler& compiler, const RoiAlign& op, const Layouts& layouts) {
  if (!height_first_is_costly(layouts.input.shape, layouts.output.shape)) {
    return compiler.arena.copy(BoxSampler(compiler, op, layouts, false));
  }
  RoiAlign swapped_op = op;
  std::swap(swapped_op.output_height, swapped_op.output_width);
  Layouts swapped = layouts;
  for (Layout* layout : {&swapped.input, &swapped.output}) {
    std::swap(layout->shape[kHeight], layout->shape[kWidth]);
    std::swap(layout->strides[kHeight], layout->strides[kWidth]);
  }
  return compiler.arena.copy(BoxSampler(compiler, swapped_op, swapped, true));
}

}  // namespace respool::sample
