// How much of its input a workload has to read. The floor reads no more than this.
#pragma once

#include <cstddef>

#include "workloads/workload.hpp"

namespace respool::bench {

// Shrinking without antialias, or striding past a window, skips inputs. Skipping saves traffic
// only where it spans whole cache lines.
std::size_t needed_input_bytes(const Workload& workload);

}  // namespace respool::bench
