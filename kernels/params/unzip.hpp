// Finish::affine on the way from dense float32 RGB pixels in scratch to planes. The columns are
// the channels and the rows are the pixels.
#pragma once

#include "kernels/params/finishing.hpp"

namespace respool {

inline constexpr std::int64_t kUnzippedChannels = 3;

struct Unzip {
  DataType dst_type = DataType::float32;
  ChannelFactors factors{};
};

}  // namespace respool
