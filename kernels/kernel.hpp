// The contract between a plan and its kernels. A Kernel works through one Block: rows by columns
// of a tile. What is the same for every block of a pass is in its Setup. Kernels neither allocate
// nor schedule, and touch only the block's elements, except that they may read up to
// kScratchSlack bytes past a row that lies in scratch.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include "respool/operators.hpp"
#include "respool/tensor.hpp"
#include "tables/table.hpp"

namespace respool {

inline constexpr std::int64_t kScratchSlack = 192;

inline constexpr std::int64_t kUnzippedChannels = 3;

// Sums restart after this many terms, and the parts are added in float64.
inline constexpr std::int64_t kSumBlock = 64;
// A contiguous sum runs in this many logical lanes on every target, two terms at a time.
inline constexpr std::int64_t kReduceLanes = 16;
inline constexpr std::int64_t kReduceBlock = 2 * kReduceLanes * kSumBlock;

enum class Shape {
  // The rows are outputs of the folded axis, and each folds whole source rows.
  across,
  pairs,    // Two rows on each outer axis, and each output column from two neighbours.
  sliding,  // Overlapping maxima that share their work.
  argmax,   // Maxima that carry their positions.
  // The columns are outputs of the folded axis, each `Setup::pixel` elements wide.
  along,    // One permute per tap, from packed Steps.
  shuffle,  // The same for picks.
  stepped,  // Windows at stride 1 or 2 over rows in scratch that hold their padding.
  reduce,   // Long contiguous windows.
  // Nothing is folded.
  copy,
  transpose,  // The source's columns and the destination's rows are contiguous.
  map,
  unzip,     // A transposition of dense RGB pixels in scratch, and Op::affine.
  indices,   // Positions to int64 indices.
  find_nan,  // Sets the byte at `dst` if the source holds a NaN.
};

enum class Op {
  weigh,
  max,
  max_of_numbers,  // Quicker, for blocks without a NaN.
  sum,
  power_sum,
  pick,
  convert,
  affine,
  root,
  divide,
  requantize,
};

struct Loop {
  std::int64_t count = 1;
  // In bytes. A vector kernel's columns are contiguous unless its Shape says otherwise.
  std::ptrdiff_t src_stride = 0;
  std::ptrdiff_t dst_stride = 0;
  // What each turn adds to a max operator's index.
  std::int64_t index_step = 0;
  // If set, turn i reads source `picks[i]` rather than source i.
  const std::int32_t* picks = nullptr;

  [[nodiscard]] std::ptrdiff_t src_offset(std::int64_t i) const {
    return (picks == nullptr ? i : picks[i]) * src_stride;
  }
};

// Neighbouring outputs whose windows are alike but for their place. `first` is that of the first,
// counted from the block's first source, and the others follow at the windows' stride.
struct Run : Window {
  std::int64_t outputs = 1;
};

// A pass may pool several axes at once, up to this many taps in all.
inline constexpr std::int64_t kMostFusedTaps = 32;

// One tap of the window over the outer axes of such a pass.
struct OuterTap {
  std::ptrdiff_t offset;
  std::int64_t position;
};

inline constexpr std::array<OuterTap, 1> kNoOuterAxis{};

inline float reciprocal(double divisor) {
  return divisor == 0 ? 0 : 1 / static_cast<float>(divisor);
}

// One vector of a row's outputs. A store may be a whole vector even if the next Step overwrites
// part of it; only at the end of a row is `bytes` less than that.
struct Step {
  std::int32_t dst_offset;
  std::int32_t bytes;
  // Whole-number ratios repeat one Step along the row, this many bytes further on each time.
  std::int32_t repeats = 1;
  std::int32_t src_advance = 0;
  std::int32_t dst_advance = 0;
};

// The vectors that a table is packed for.
struct StepFormat {
  // If less than the target's width, each block of a vector serves its own row.
  std::int64_t vector_bytes = 0;
  // How much of the source one tap loads. Up to 16 bytes it is repeated in every block and
  // indexed by byte, which is the cheapest permute; beyond that it is indexed by lane.
  std::int64_t window_bytes = 0;
  std::int64_t lane_bytes = 4;
};

// A packed table. For each Step and each tap, `windows` has the offset of the load, and `vectors`
// has where in it each output lies, then the weights.
struct Steps {
  StepFormat format{};
  int taps = 1;
  bool periodic = false;  // Whether most outputs come from Steps that repeat.
  // Tile t of the axis has Steps [first_step[t], first_step[t + 1]).
  const std::int32_t* first_step = nullptr;
  const Step* steps = nullptr;
  const std::int32_t* windows = nullptr;
  const std::byte* vectors = nullptr;
};

// A value per channel, continued cyclically for a vector's length.
struct ChannelFactors {
  std::int64_t channels = 1;
  // Whether neighbouring columns are neighbouring channels; else a block has a single channel.
  bool interleaved = false;
  const float* scales = nullptr;
  const float* biases = nullptr;
  bool clamp = false;
  double lowest = 0;
  double highest = 0;
};

struct Setup {
  Shape shape = Shape::copy;
  Op op = Op::convert;
  DataType src_type = DataType::float32;
  DataType dst_type = DataType::float32;
  bool precise = false;  // Compute in float64.
  // Whether a side is the caller's tensor, and so worth prefetching.
  bool streams_src = false;
  bool streams_dst = false;
  bool distant_dst = false;  // Too large to expect in cache.
  std::int64_t pixel = 1;
  const Filter* filter = nullptr;
  const Windows* windows = nullptr;
  Steps steps{};
  double power = 1;
  bool mean = false;
  // Shape::stepped multiplies by `scales[element]` if there are any, else by `scale`.
  float scale = 1;
  const float* scales = nullptr;
  // Shape::argmax: from a value to its position, in bytes. Zero if the source has none yet.
  std::ptrdiff_t src_positions = 0;
  std::ptrdiff_t dst_positions = 0;
  ChannelFactors factors{};
  // If set, a value for each column that multiplies `Block::offset` or `Block::divisor`.
  const float* counts = nullptr;
  const float* divisors = nullptr;
  Quantization quantization{};
};

struct Block {
  const std::byte* src = nullptr;
  std::byte* dst = nullptr;
  Loop rows{};
  Loop columns{};
  Loop planes{};  // A third loop, for pooling across, where a plane may be only a few vectors.
  // Where the block lies on the folded axis.
  std::int64_t tile = 0;
  std::int64_t first_input = 0;
  std::int64_t first_output = 0;
  std::span<const Run> runs{};
  std::span<const OuterTap> outer_taps = kNoOuterAxis;
  std::int64_t first_column = 0;  // Shape::pairs: the input at the block's left edge.
  std::int64_t first_index = 0;
  std::int64_t first_channel = 0;
  // Over the axes that the kernel does not see: the divisor of a mean, and what the input's zero
  // point has added to a sum.
  double divisor = 1;
  double offset = 0;
};

// What the sum over a window is multiplied by.
inline float scale_of(const Run& run, const Block& block, const Setup& setup) {
  return setup.mean ? reciprocal(static_cast<double>(run.divisor) * block.divisor) : 1;
}

// What Op::requantize multiplies a sum by.
inline float multiplier(const Quantization& q, double divisor) {
  return static_cast<float>(
      std::min<double>(q.x_scale / (q.y_scale * divisor), std::numeric_limits<float>::max()));
}

using Kernel = void (*)(const Block&, const Setup&);

// A target's kernels.
struct KernelSet {
  std::int64_t vector_bytes = 0;  // Zero for the scalar fallback.
  // How far apart the sources of one vector of shuffled bytes may lie.
  std::int64_t byte_window = 0;
  // Null if the target has no kernel for this shape, op and pair of types.
  Kernel (*find)(const Setup&) = nullptr;
};

}  // namespace respool
