// The contract between a plan and its kernels.
//
// A plan cuts the output into tiles, and takes each tile through a few passes. A Kernel is the loop
// of one pass. Each call works through one Block: up to three nested loops over the tile, named
// columns, rows and planes. Whatever is the same for every block of a pass is in that kernel's own
// struct of parameters.
//
// An output is the fold of a few inputs: their weighted sum, maximum or mean. Those inputs are its
// taps. A vertical kernel folds whole rows with each other, so its lanes never meet. A horizontal
// one folds neighbours within a row. A pixel is the contiguous elements at one column, such as R, G
// and B.
//
// Kernels neither allocate nor schedule. They touch only the block's elements, except that they may
// read the rest of `Block::readable`. In scratch, that runs on for kScratchSlack bytes past any
// row.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "respool/tensor.hpp"
#include "tables/table.hpp"

namespace respool {

inline constexpr std::int64_t kScratchSlack = 192;

// A prefetch this many bytes ahead of a stream hides the latency of main memory.
inline constexpr std::int64_t kFarAhead = 1024;

// Sums restart after this many terms, and the parts are added in float64.
inline constexpr std::int64_t kSumBlock = 64;

// A sum of this many 8-bit samples fits 16 bits, with or without their zero point.
inline constexpr std::int64_t kMostShortTerms = 128;

// A pass may pool several axes at once, up to this many taps in all.
inline constexpr std::int64_t kMostFusedTaps = 32;

// Neighbouring outputs whose windows are alike but for their place. `first` is that of the first,
// counted from the tile's first input, and the others follow at the windows' stride.
struct Run : Window {
  std::int64_t outputs = 1;
};

// The part of an axis that a tile covers.
struct Range {
  std::int64_t in_begin = 0;
  std::int64_t in_count = 0;
  std::int64_t out_begin = 0;
  std::int64_t out_count = 0;
  std::int64_t tile = 0;        // Its number along this axis.
  std::span<const Run> runs{};  // Its windows, if a pass asked for them.
};

struct Loop {
  std::int64_t count = 1;
  // In bytes. A vector kernel's columns are contiguous unless its parameters say otherwise.
  std::int64_t src_stride = 0;
  std::int64_t dst_stride = 0;
  // What each turn adds to a max operator's index.
  std::int64_t index_step = 0;
  // If set, turn i reads source `picks[i]` rather than source i.
  const std::int32_t* picks = nullptr;
  // Where the turns lie on their axis. Over an axis that the pass folds, they count outputs.
  const Range* range = nullptr;

  [[nodiscard]] std::int64_t src_offset(std::int64_t i) const {
    return (picks == nullptr ? i : picks[i]) * src_stride;
  }
};

// One tap of the window over the axes that a pass pools outside its kernel's loops.
struct OuterTap {
  std::int64_t offset;
  std::int64_t position;
};

inline constexpr std::array<OuterTap, 1> kNoOuterAxis{};

struct Block {
  const std::byte* src = nullptr;
  std::byte* dst = nullptr;
  // Memory around the source that has no gaps. It may be empty.
  std::span<const std::byte> readable{};
  // Innermost first.
  Loop columns{};
  Loop rows{};
  Loop planes{};
  // What the loops outside the kernel's have gathered: taps, their share of a mean's divisor, and
  // the index of the block's first element.
  std::span<const OuterTap> outer_taps = kNoOuterAxis;
  double divisor = 1;
  std::int64_t first_index = 0;
};

// The element types on either side of a kernel.
struct Conversion {
  DataType src_type = DataType::float32;
  DataType dst_type = DataType::float32;
  bool precise = false;  // Compute in float64, or compare in 64-bit integers.
};

// What the sum over a window is multiplied by to give its mean. An empty window's mean is zero.
inline float mean_factor(double divisor) {
  return divisor == 0 ? 0 : 1 / static_cast<float>(divisor);
}

template <class Params>
using Kernel = void (*)(const Block&, const Params&);

}  // namespace respool
