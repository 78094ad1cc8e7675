// Compares each target with the narrower ones, which it should never trail by much.
#pragma once

#include <string>
#include <vector>

#include "suites.hpp"

namespace respool::bench {

// A target that takes this many times as long as a narrower one has a cliff.
inline constexpr double kCliff = 1.3;

// Each target's microseconds, widest first, then the greatest ratio of a target's time to a
// narrower one's. Targets wider than the trial's do not count toward that ratio.
std::vector<double> against_narrower(const Workload& workload, const Trial& trial);
std::vector<std::string> narrower_columns();

}  // namespace respool::bench
