// Reads the attributes that pick part of a resize's input or output: roi, box and crop.
#pragma once

#include "tables/resize_axes.hpp"

namespace respool {

// The axes have their lengths and scales already.
Status read_regions(const Resize& op, const Dims& listed, ResizeAxes& axes);

}  // namespace respool
