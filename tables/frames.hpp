// ResizeYuv with its meaning worked out: a resize of each plane, and a matrix from those to RGB.
#pragma once

#include "tables/problem.hpp"

namespace respool {

// From samples as they are stored, to levels on a scale of 0 to 255:
//
//   luma  = luma_gain * y + luma_offset
//   red   = luma + red_from_v * (v - neutral)
//   green = luma + green_from_u * (u - neutral) + green_from_v * (v - neutral)
//   blue  = luma + blue_from_u * (u - neutral)
struct ColourMatrix {
  float luma_gain = 1;
  float luma_offset = 0;
  float neutral = 0;
  float red_from_v = 0;
  float green_from_u = 0;
  float green_from_v = 0;
  float blue_from_u = 0;
};

struct Frame {
  // Y, U and V, each to float32 values that are neither rounded nor clamped. Their outputs count
  // from the first that lies inside the crop.
  std::array<Problem, 3> planes{};
  ColourMatrix matrix{};
  // No tables, but the box of the output that the planes cover, and its lists for each channel.
  Problem output{};
};

Status frame_shape(const ResizeYuv& op, const Dims& luma_shape, Dims& shape);

// Tables are built only if some output lies inside the crop.
Status pose_frame(const ResizeYuv& op, const Layouts& layouts, Arena& arena, Frame& frame);

}  // namespace respool
