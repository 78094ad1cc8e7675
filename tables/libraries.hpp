// The conventions of the picture libraries, Pillow and OpenCV. Their tables repeat each library's
// own float arithmetic step by step, since that decides its bytes. Each builder covers the outputs
// that the crop keeps, and returns null when memory runs out.
#pragma once

#include <cstdint>

#include "tables/arena.hpp"
#include "tables/curves.hpp"
#include "tables/table.hpp"

namespace respool {

constexpr bool is_picture_library(Convention convention) {
  return convention == Convention::pillow || convention == Convention::opencv;
}

// Refuses the attributes that the library settles, and gives two of the axes their Side.
Status read_picture(const Resize& op, const Dims& listed, ResizeAxes& axes);

// Rounding::fine unless the result is to be the library's own bytes.
Rounding library_rounding(const Resize& op, DataType type, const ResizeAxes& axes);

// The logical axis that the library folds first.
std::size_t first_library_fold(Convention convention, const ResizeAxes& axes);

const std::int32_t* build_pillow_picks(const ResizeAxis& axis, Arena& arena);
const Filter* build_pillow_filter(const Resize& op, const ResizeAxis& axis, Arena& arena);

const std::int32_t* build_opencv_picks(const ResizeAxis& axis, Arena& arena);
const Filter* build_opencv_filter(const ResizeAxis& axis, Arena& arena);

}  // namespace respool
