// Shapes beyond the listed rows, to look for cliffs in.
#pragma once

#include <vector>

#include "workloads/workload.hpp"

namespace respool::bench {

// Series that each vary one thing. An id is `operator/layout/type/series/step`, and the steps of a
// series are adjacent and in order.
std::vector<Workload> sweep_workloads();

}  // namespace respool::bench
