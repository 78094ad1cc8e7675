// Calls that are compared take turns, so that a change in the machine's speed meets them all.
#pragma once

#include <chrono>
#include <functional>
#include <vector>

namespace respool::bench {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

double median(std::vector<double> values);
double least(std::vector<double> values);
double geometric_mean(const std::vector<double>& values);

// Each call's microseconds, as a `summary` of its turns. It takes about `budget` in all, or three
// turns each if that is longer, or one if there is no budget. A turn starts with untimed calls for
// `warm_up`, and at least one, which warms the caches.
std::vector<double> time_in_turns(const std::vector<std::function<void()>>& calls, Seconds budget,
                                  Seconds warm_up = {},
                                  double (*summary)(std::vector<double>) = median);

}  // namespace respool::bench
