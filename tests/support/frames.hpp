// Video frames as decoders and cameras lay them out.
#pragma once

#include <array>

#include "tests/support/case.hpp"
#include "tests/support/random.hpp"

namespace respool::test {

// i010 is I420 with a value in the low 10 of 16 bits, and p010 is NV12 with it in the high ones.
enum class FrameFormat { nv12, nv21, i420, yuyv, i422, i444, p010, i010 };
inline constexpr std::array kFrameFormats{FrameFormat::nv12, FrameFormat::nv21, FrameFormat::i420,
                                          FrameFormat::yuyv, FrameFormat::i422, FrameFormat::i444,
                                          FrameFormat::p010, FrameFormat::i010};

// rgbx leaves a gap after each pixel.
enum class Pixels { planar, rgb, bgr, rgbx };
inline constexpr std::array kPixelOrders{Pixels::planar, Pixels::rgb, Pixels::bgr, Pixels::rgbx};

// A case without data. Each row of the frame is followed by `padding` unused samples.
Case frame_case(ResizeYuv op, FrameFormat format, const Dims& shape, DataType output_type,
                Pixels pixels = Pixels::planar, std::int64_t padding = 0);

// Gives each plane noise over all of its levels.
void fill_frame(Random& random, Case& c);

// A case without data: any format, view, attributes and output, for a frame of this shape.
Case random_frame(Random& random, const Dims& shape);

}  // namespace respool::test
