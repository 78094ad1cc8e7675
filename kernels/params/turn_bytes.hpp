// Interpolation within rows of uint8 pixels, by split weights and to whole samples. A strip of rows
// is turned, so that each row has a 32-bit lane and each vector holds one channel of two
// neighbouring pixels. The columns are outputs.
#pragma once

#include "kernels/params/weigh_bytes.hpp"

namespace respool {

inline constexpr std::int64_t kMostTurnedChannels = 4;
// A row is read this many bytes at a time.
inline constexpr std::int64_t kTurnedLoad = 16;
// A stretch of a turned strip stays on the stack, in the first-level cache.
inline constexpr std::int64_t kTurnedBytes = 24 * 1024;

// The pairs of pixels in one load.
constexpr std::int64_t turned_pairs(std::int64_t pixel) { return kTurnedLoad / pixel / 4 * 2; }

struct TurnBytes {
  FixedPoint fixed{};
  std::int64_t pixel = 1;  // Elements in a column.
  // Pixels in a whole row of the source, or 0 if loads may run past its end.
  std::int64_t length = 0;
  // Each output weighs this many pairs of pixels, from its `first_pairs`. Those never fall.
  std::int64_t pairs = 1;
  const std::int32_t* first_pairs = nullptr;
  // For each pair of each output, two high weights and then two low ones.
  const std::int16_t* weights = nullptr;
};

}  // namespace respool
