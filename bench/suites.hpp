// A Suite asks one question of a list of workloads, and answers with a few figures for each.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "respool/respool.hpp"
#include "timing.hpp"
#include "workloads/workload.hpp"

namespace respool::bench {

struct Trial {
  Target target = Target::automatic;
  Seconds budget{};
};

enum class Scope {
  every_target,  // Runs by default, on each target.
  best_target,   // Runs by default.
  on_request,
};

struct Suite {
  const char* name;
  const char* question;
  Scope scope;
  std::vector<Workload> (*workloads)();
  // One figure per column. The first is in microseconds, and the last is the one to judge by.
  std::vector<double> (*measure)(const Workload&, const Trial&) = nullptr;
  std::vector<std::string> columns{};
  // A sweep has many rows, so each gets less time and only the worst are printed.
  bool is_sweep = false;
  // For a sweep: the worst are all those whose last figure is over this.
  std::optional<double> limit{};
  // Rows that take fewer microseconds than this are left out of the table and its summary.
  double shortest = 0;
  // If set, it replaces `measure`: it takes all the workloads, and prints a table of its own.
  void (*survey)(const std::vector<Workload>&, const Trial&) = nullptr;
};

const std::vector<Suite>& suites();

}  // namespace respool::bench
