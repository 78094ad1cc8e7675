// Builds the tables of a resized axis. Each builder returns null when memory runs out.
#pragma once

#include <cstdint>

#include "respool/operators.hpp"
#include "tables/arena.hpp"
#include "tables/coordinates.hpp"
#include "tables/table.hpp"

namespace respool {

// The input that each output copies.
const std::int32_t* build_picks(NearestMode mode, const ResizeAxis& axis,
                                const Coordinates& coordinates, Arena& arena);

// How many inputs one output may weigh, counting those outside the axis.
double filter_width(const Resize& op, const ResizeAxis& axis);

// Whether exact arithmetic on the filter's reach fits 128 bits.
bool filter_fits(const Resize& op, const ResizeAxis& axis, const Coordinates& coordinates);

const Filter* build_filter(const Resize& op, const ResizeAxis& axis, const Coordinates& coordinates,
                           bool precise, Arena& arena);

}  // namespace respool
