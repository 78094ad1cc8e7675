// Tables that are made from other tables.
#pragma once

#include "tables/problem.hpp"

namespace respool {

// Keeps `count` outputs from `first`, and the inputs that they read, which start at `first_input`.
// Windows are regular, and a filter in fixed point keeps its first output.
Status slice(AxisTable& table, std::int64_t first, std::int64_t count, Arena& arena,
             std::int64_t& first_input);

// Makes the inputs and the outputs count from their ends. It has no windows or fixed point.
Status mirror(AxisTable& table, Arena& arena);

}  // namespace respool
