// The second half of a GridSample. For each point p of a PointTable, and each channel c:
//
//   out[c][p] = sum over t of weights[t][p] * in[c][offsets[p] + taps[t]]
//
// A Block's columns and rows are points, and its planes are channels. A tap of weight zero is left
// out, so that a NaN under it does not reach the sum.
#pragma once

#include "kernels/finders.hpp"
#include "kernels/sample/neighbours.hpp"
#include "tables/types.hpp"

namespace respool::sample {

struct Blend {
  // What the lanes of a vector hold. That axis is contiguous in the destination.
  //   points     Neighbouring points of one channel. Each lane loads its own taps.
  //   pairs      The same, where taps lie side by side in twos, so that one load takes both.
  //   channels   Neighbouring channels of one point, which are contiguous in the source too.
  enum class Lanes { points, pairs, channels };

  DataType type = DataType::float32;
  Lanes lanes = Lanes::points;
  std::span<const std::int64_t> taps{};  // From the first, in bytes.
  PointTable table{};

  static constexpr bool takes(const Vectors& /*vectors*/, DataType src, DataType dst) {
    return is_float(src) && src == dst;
  }
};

RESPOOL_VECTOR_KERNELS(Blend)
RESPOOL_SCALAR_KERNELS(Blend)

}  // namespace respool::sample
