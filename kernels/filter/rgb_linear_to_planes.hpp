// Fused preprocessing by a linear filter, straight from uint8 RGB or RGBA to the output's planes:
//
//   out[c][y][x] = bias[c] + scale[c] *
//       (sum over t of w[y][t] * (sum over u of w[x][u] * in[row[y][t]][column[x][u]][c]))
//
// An output's two taps in a row are neighbouring pixels, called a pair. One load of 8 bytes holds
// all their channels, so only the bytes that carry weight are read and converted.
#pragma once

#include "kernels/common/factors.hpp"
#include "kernels/common/walk.hpp"
#include "kernels/finders.hpp"

namespace respool::filter {

inline constexpr std::int64_t kPairBytes = 8;

struct RgbLinearToPlanes : Conversion {
  std::int64_t channels = 3;  // Or 4.
  std::int64_t plane_stride = 0;
  const Filter* across = nullptr;  // Of y.
  ChannelFactors factors{};
  // For each column, and a vector's worth more: where its load starts in the whole row, the places
  // in that load of each tap's four bytes, and each tap's weight.
  const std::int32_t* offsets = nullptr;
  const std::uint64_t* places = nullptr;
  std::array<const float*, 2> weights{};

  static constexpr bool takes(const Vectors& vectors, DataType src, DataType dst) {
    return vectors.specialised && src == DataType::uint8 && is_walked(vectors, dst) &&
           dst != DataType::bfloat16;
  }
};

RESPOOL_VECTOR_KERNELS(RgbLinearToPlanes)

}  // namespace respool::filter
