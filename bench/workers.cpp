#include "workers.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <numeric>

#include "layer.hpp"

namespace respool::bench {
namespace {

constexpr std::size_t kWorkers = 16;

// Each task's median microseconds. A turn calls every task once, in order, so that none finds its
// own data in the cache unless it would in a whole run.
std::vector<double> time_each(const std::vector<Call>& tasks, Seconds budget) {
  std::vector<std::vector<double>> turns(tasks.size());
  const auto deadline = Clock::now() + budget;
  do {
    for (std::size_t i = 0; i < tasks.size(); ++i) {
      const auto start = Clock::now();
      tasks[i]();
      turns[i].push_back(Seconds(Clock::now() - start).count() * 1e6);
    }
  } while (Clock::now() < deadline);
  std::vector<double> medians(tasks.size());
  std::ranges::transform(turns, medians.begin(), median);
  return medians;
}

// When the last worker is done, if each takes the next task as soon as it is free.
double finishing_time(const std::vector<double>& tasks) {
  std::array<double, kWorkers> busy_until{};
  for (const double task : tasks) *std::ranges::min_element(busy_until) += task;
  return std::ranges::max(busy_until);
}

}  // namespace

std::vector<double> simulate_workers(const Workload& workload, const Trial& trial) {
  const Layer layer(workload);
  const std::vector<double> us = time_each(layer.tasks(trial.target), trial.budget);
  const double total = std::reduce(us.begin(), us.end());
  return {total, static_cast<double>(us.size()), std::ranges::max(us), total / finishing_time(us)};
}

}  // namespace respool::bench
