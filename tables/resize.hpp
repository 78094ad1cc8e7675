// Resize as a Problem.
#pragma once

#include "tables/problem.hpp"

namespace respool {

// The most entries in all the tables of one plan. An entry is a pick, or a tap of a filter.
inline constexpr double kMostTableEntries = 0x1p28;

Status resize_shape(const Resize& op, const Dims& input_shape, Dims& shape);
Status pose_resize(const Resize& op, const Layouts& layouts, Arena& arena, Problem& problem);

}  // namespace respool
