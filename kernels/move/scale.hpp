// The last step of fused preprocessing, in any layout:
//
//   out[y][x] = clamp(in[y][x]) * scales[channel] + biases[channel]
#pragma once

#include "kernels/common/factors.hpp"
#include "kernels/finders.hpp"
#include "tables/types.hpp"

namespace respool::move {

struct Scale : Conversion {
  ChannelFactors factors{};
  // If set, neighbouring columns are neighbouring channels. Otherwise a block has a single channel.
  bool interleaved = false;
  std::int64_t first_channel = 0;

  static constexpr bool takes(const Vectors& /*vectors*/, DataType src, DataType dst) {
    return converts_one_side(src, dst);
  }
};

RESPOOL_VECTOR_KERNELS(Scale)
RESPOOL_SCALAR_KERNELS(Scale)

}  // namespace respool::move
