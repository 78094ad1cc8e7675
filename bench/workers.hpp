// Simulates many workers on a machine that has few: each of a plan's tasks is timed alone, and the
// workers take them from a queue. They never wait for memory, for each other, or to be woken.
#pragma once

#include <vector>

#include "suites.hpp"

namespace respool::bench {

// Shorter layers would spend much of their time waking the workers.
inline constexpr double kShortestSharedMicroseconds = 100;

// The microseconds of all tasks together, their count, the longest one's microseconds, and how many
// times sooner than a single worker 16 would finish.
std::vector<double> simulate_workers(const Workload& workload, const Trial& trial);

}  // namespace respool::bench
