// What a library does to each value before, between or after its folds.
//
//   premultiply     colour = round(colour * alpha / 255)
//   unpremultiply   colour = min(floor(colour * 255 / alpha), 255), or unchanged if alpha is 0
//   clip            value = clamp(value, lowest, highest)
//   round           value = rint(value)
//
// The first two take uint8 pixels. Their planes are the channels, of which the last is alpha. The
// others take float32 or float64.
#pragma once

#include "kernels/finders.hpp"
#include "tables/problem.hpp"
#include "tables/types.hpp"

namespace respool::filter {

struct Adjust {
  Adjustment adjustment = Adjustment::none;
  DataType type = DataType::uint8;
  ValueRange range{};
  // Whether a pixel's channels are neighbours, as in RGBA. Otherwise its columns are.
  bool interleaved = false;

  static constexpr bool takes(const Vectors& /*vectors*/, DataType src, DataType dst) {
    return src == dst && (src == DataType::uint8 || (is_float(src) && bytes_of(src) >= 4));
  }
};

constexpr bool involves_alpha(Adjustment adjustment) {
  return adjustment == Adjustment::premultiply || adjustment == Adjustment::unpremultiply;
}

RESPOOL_VECTOR_KERNELS(Adjust)
RESPOOL_SCALAR_KERNELS(Adjust)

}  // namespace respool::filter
