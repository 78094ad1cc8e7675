// A resized axis's table, packed for in-register permutes.
#pragma once

#include <cstddef>
#include <cstdint>

namespace respool {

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
  // If less than the target's width, nearest takes a narrower vector, and interpolation gives each
  // block of a vector its own row.
  std::int64_t vector_bytes = 0;
  // How much of the source one tap loads. Up to 16 bytes it is repeated in every block and
  // indexed by byte, which is the cheapest permute; beyond that it is indexed by lane.
  std::int64_t window_bytes = 0;
  std::int64_t lane_bytes = 4;
};

// For each Step and each tap, `windows` has the offset of the load, and `vectors` has where in it
// each output lies, then the weights.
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

// What the parameters of the kernels that follow Steps share. The columns are outputs.
struct Permutation {
  Steps steps{};
  // Of each window. Only nearest on a target with masks may load less than a whole one.
  std::int64_t loaded_bytes = 0;
  std::int64_t pixel_bytes = 0;  // Of a column.
  bool streams_dst = false;      // Whether the destination is worth prefetching.
};

}  // namespace respool
