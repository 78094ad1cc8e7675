// From resized planes of Y, U and V in scratch to planes of R, G and B:
//
//   out[c][y][x] = clamp(matrix(Y[y][x], U[y][x], V[y][x])[c], 0, 255) * scales[c] + biases[c]
//
// The Block's source is Y, in float32, and its planes are the three colours of the destination.
#pragma once

#include "kernels/finders.hpp"
#include "tables/frames.hpp"
#include "tables/types.hpp"

namespace respool::yuv {

struct Colour {
  DataType dst_type = DataType::float32;
  ColourMatrix matrix{};
  std::array<float, 3> scales{};
  std::array<float, 3> biases{};
  // Where the block starts in U and in V. Their rows lie `chroma_step` times as far apart as Y's,
  // and so do their elements. A step of 2 means that the two are interleaved.
  const float* u = nullptr;
  const float* v = nullptr;
  std::int64_t chroma_step = 1;
  // How far ahead of its stores to prefetch the destination, in bytes. Zero for not at all.
  std::int64_t write_ahead = 0;

  static constexpr bool takes(const Vectors& /*vectors*/, DataType src, DataType dst) {
    return src == DataType::float32 && loads_as_float32(dst);
  }
};

RESPOOL_VECTOR_KERNELS(Colour)
RESPOOL_SCALAR_KERNELS(Colour)

}  // namespace respool::yuv
