// WeighPixels for 8-bit samples, by filters in fixed point that round each product. Both have the
// same number of taps.
#pragma once

#include "kernels/params/weigh_pixels.hpp"

namespace respool {

struct BytePixels : WeighPixels {};

}  // namespace respool
