// A long filter within dense rows of uint8 pixels of up to four channels, which rounds to whole
// samples as Pillow and PyTorch do:
//
//   out[y][x] = saturate(round(sum over t of w[x][t] * in[y][first[x] + t]))
//
// A strip is as many rows as a vector has 32-bit lanes. The kernel transposes a strip as it reads
// it, so that each row has a lane and each vector holds one channel of a pair of neighbouring
// pixels. All the lanes then have the same weights, however far apart the outputs lie.
#pragma once

#include "kernels/filter/vertical_bytes.hpp"
#include "kernels/finders.hpp"

namespace respool::filter {

inline constexpr std::int64_t kMostPillowChannels = 4;
// A row is read this many bytes at a time.
inline constexpr std::int64_t kPillowLoadBytes = 16;
// This much of a transposed strip is kept on the stack, where it stays in the first-level cache.
inline constexpr std::int64_t kTransposedBytes = 24 * 1024;

// The pairs of pixels that are taken from one load. Pixels are transposed four at a time.
constexpr std::int64_t pairs_in_load(std::int64_t pixel) {
  return kPillowLoadBytes / pixel / 4 * 2;
}

// The outputs that are folded together. With 64-byte vectors, one alone would wait for its sums.
constexpr int pillow_outputs_at_once(const Vectors& vectors) { return vectors.bytes == 64 ? 2 : 1; }

struct HorizontalPillow {
  FixedPoint fixed{};
  std::int64_t pixel = 1;  // Elements in a column.
  // Pixels in a whole row of the source, or 0 if loads may run past its end.
  std::int64_t length = 0;
  // Output x weighs this many pairs of pixels, from pair `first_pairs[x]`, which never decreases.
  // The tables have a spare output at their end.
  std::int64_t pairs = 1;
  const std::int32_t* first_pairs = nullptr;
  // For each pair of each output, the high parts of two weights and then their low parts.
  const std::int16_t* weights = nullptr;

  static constexpr bool takes(const Vectors& vectors, DataType src, DataType dst) {
    return vectors.specialised && src == DataType::uint8 && dst == src;
  }
};

RESPOOL_VECTOR_KERNELS(HorizontalPillow)
RESPOOL_VBMI_KERNELS(HorizontalPillow)

}  // namespace respool::filter
