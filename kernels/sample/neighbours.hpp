// The first half of a GridSample: from each point of the grid to the inputs around it and their
// weights. The source is the grid, whose columns are points. They may have any stride.
//
// On each axis a point has a window of consecutive inputs, all inside the axis. Padding only moves
// weights within that window, so every point reads the same pattern of taps.
#pragma once

#include <array>

#include "kernels/finders.hpp"
#include "tables/arena.hpp"
#include "tables/sampling.hpp"

namespace respool::sample {

// In scratch. Point x of a block's row y is entry `y * row_length(columns) + x`.
struct PointTable {
  // The lanes of the widest vector. The spare entries of a row are valid points too.
  static constexpr std::int64_t kGroup = 16;
  static constexpr std::int64_t row_length(std::int64_t points) { return round_up(points, kGroup); }

  std::int64_t capacity = 0;
  std::int64_t* offsets = nullptr;  // Of each point's first tap, in elements.
  // `capacity` floats or doubles for each tap, and for each axis.
  void* weights = nullptr;
  void* coordinates = nullptr;
};

// The reach of a mode along an axis, before it is cut to the axis's length.
constexpr int taps_of(GridMode mode) {
  return mode == GridMode::nearest ? 1 : mode == GridMode::linear ? 2 : 4;
}

struct GridAxis {
  std::int64_t length = 1;
  std::int64_t window = 1;
  std::int64_t stride = 0;  // The input's, in elements.
};

// The constants that place a coordinate on an axis.
template <class Work>
struct GridScale {
  GridScale(const GridAxis& axis, bool align_corners)
      : last(static_cast<Work>(axis.length - 1)),
        last_start(static_cast<Work>(axis.length - axis.window)),
        low(align_corners ? 0 : Work{-0.5}),
        half_span((last - 2 * low) / 2),
        // An axis without a span clamps every coordinate, so any period will do.
        period(half_span > 0 ? 4 * half_span : 1) {}

  Work last;
  Work last_start;
  Work low;  // Where -1 lands.
  Work half_span;
  Work period;  // Of the reflections.
};

struct Neighbours {
  DataType grid_type = DataType::float32;
  bool precise = false;
  GridSample op{};
  int rank = 2;
  std::array<GridAxis, 3> axes{};  // Innermost first, as the grid lists them.
  std::int64_t axis_stride = 0;    // Between the coordinates of a point, in bytes.
  PointTable table{};
};

RESPOOL_VECTOR_KERNELS(Neighbours)
RESPOOL_SCALAR_KERNELS(Neighbours)

}  // namespace respool::sample
