// What each kind of pass and each Variant earns: how many times slower the best plan is without it.
#pragma once

#include <vector>

#include "suites.hpp"

namespace respool::bench {

// Prints a line for each. Throws std::runtime_error if a plan's output is wrong.
void print_earnings(const std::vector<Workload>& workloads, const Trial& trial);

}  // namespace respool::bench
