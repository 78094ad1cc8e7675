// Gives each axis of a resize the table that it needs.
#pragma once

#include "tables/problem.hpp"
#include "tables/resize_axes.hpp"

namespace respool {

// The most entries in all the tables of one plan. An entry is a pick, or a tap of a filter.
inline constexpr double kMostTableEntries = 0x1p28;

// For an output that is not empty. The problem has its fold and its finish already.
Status build_resize_tables(const Resize& op, const ResizeAxes& axes, const Layouts& layouts,
                           Arena& arena, Problem& problem);

}  // namespace respool
