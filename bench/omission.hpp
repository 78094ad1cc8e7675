// Plans a workload as the library would if it lacked one kind of pass, or one Variant of a kind.
// The public interface cannot, so this reaches into the planner.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "respool/respool.hpp"
#include "workloads/workload.hpp"

namespace respool::bench {

struct Attempt {
  std::string description;
  bool vectorized = false;
  // Runs all of it on the calling thread, with scratch of its own.
  std::function<void(const Buffers&)> run;
};

// All that this workload's plan could leave out, as "family/kind" or "family/kind:variant".
std::vector<std::string> omissions_for(const Workload& workload);

// The best plan without `omitted`, which may be empty. There is none if every route needs it.
std::optional<Attempt> plan_without(const std::string& omitted, const Workload& workload,
                                    Target target);

}  // namespace respool::bench
