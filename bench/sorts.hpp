// A sort of layer is what a user would name: an operator with its window or rough ratio, a layout
// and a type, at any size. A kernel is judged by the sort that it helps most.
#pragma once

#include <string>
#include <vector>

#include "workloads/workload.hpp"

namespace respool::bench {

// Such as "max 3/2, planar float32" or "linear shrunk, 3-channel uint8".
std::string sort_of(const Workload& workload);

// The listed rows, 600 random layers, pictures, and some rarer pools.
std::vector<Workload> workloads_of_many_sorts();

}  // namespace respool::bench
