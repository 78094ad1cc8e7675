// Fused preprocessing of uint8 RGB or RGBA by two taps on both axes, straight from the input to the
// output's planes. One load of 8 bytes has both taps of all the channels. The columns and the rows
// are outputs.
#pragma once

#include "kernels/params/finishing.hpp"

namespace respool {

inline constexpr std::int64_t kPairBytes = 8;

struct Unpack {
  DataType dst_type = DataType::float32;
  std::int64_t channels = 3;
  std::int64_t plane_stride = 0;
  const Filter* across = nullptr;
  ChannelFactors factors{};
  // For each column, and a vector's worth more: where its load starts in the whole row, the places
  // in that load of each tap's four bytes, and each tap's weight.
  const std::int32_t* offsets = nullptr;
  const std::uint64_t* places = nullptr;
  std::array<const float*, 2> weights{};
};

}  // namespace respool
