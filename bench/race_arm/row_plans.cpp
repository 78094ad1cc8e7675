// Plans and runs a row of the benchmark for guest.py, which has no Arm build of the Python package.
#include <cstdint>

#include "workloads/workload.hpp"

using respool::Plan;

extern "C" {

// `row` is JSON. The result is null if respool refuses it.
Plan* plan_row(const char* row) {
  const respool::bench::Workload workload = respool::bench::parse_workload(row);
  respool::Result<Plan> plan = Plan::create(workload.op, workload.layouts, {.threads = 1});
  return plan ? new Plan(std::move(*plan)) : nullptr;
}

const char* describe_plan(const Plan* plan) { return plan->description(); }

bool run_plan(const Plan* plan, const void* input, void* output, std::int64_t* indices) {
  return plan->run({.input = input, .output = output, .indices = indices}).ok();
}

void free_plan(const Plan* plan) { delete plan; }
}
