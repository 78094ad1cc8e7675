// Registers a benchmark for each chosen suite, target and row, and runs them.
#include <benchmark/benchmark.h>

#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <regex>
#include <stdexcept>
#include <string>
#include <vector>

#include "options.hpp"
#include "report.hpp"
#include "suites.hpp"

namespace respool::bench {
namespace {

Seconds budget_per_row(const Suite& suite, const Options& options) {
  if (options.check) return Seconds(0);
  if (suite.is_sweep) return Seconds(0.004);
  return Seconds(options.quick ? 0.1 : 0.2);
}

List<Target> targets_for(const Suite& suite, const Options& options) {
  if (options.target) return {*options.target};
  if (suite.scope == Scope::every_target && !options.quick) return targets();
  return {targets()[0]};
}

// The suite interleaves its own calls, so Google Benchmark sees one iteration with a manual time.
void run_row(benchmark::State& state, const Suite& suite, const Workload& workload,
             const Trial& trial, bool describe) try {
  for ([[maybe_unused]] auto iteration : state) {
    const std::vector<double> figures = suite.measure(workload, trial);
    state.SetIterationTime(figures[0] / 1e6);
    for (std::size_t i = 0; i < figures.size(); ++i) state.counters[suite.columns[i]] = figures[i];
  }
  if (describe) {
    state.SetLabel(Plan::create(workload.op, workload.layouts, {1, trial.target})->description());
  }
} catch (const std::exception& failure) {
  state.SetLabel(failure.what());
  state.SkipWithError(failure.what());
}

std::vector<Workload> chosen_workloads(const Suite& suite, const Options& options) {
  std::vector<Workload> workloads =
      options.random_count ? random_workloads(*options.random_count, options.seed.value_or(0))
                           : suite.workloads();
  const std::regex filter(options.filter);
  std::erase_if(workloads, [&](const Workload& row) { return !std::regex_search(row.id, filter); });
  return workloads;
}

// Registers the suite's rows, or runs it at once if it is a survey. Returns how many rows it has.
std::size_t start_suite(const Suite& suite, const Options& options) {
  const std::vector<Workload> workloads = chosen_workloads(suite, options);
  if (workloads.empty()) return 0;
  for (const Target target : targets_for(suite, options)) {
    const Trial trial{target, budget_per_row(suite, options)};
    const std::string title = std::string(suite.name) + ":" + name(target);
    if (suite.survey != nullptr) {
      std::printf("\n%s - %s\n", title.c_str(), suite.question);
      std::fflush(stdout);
      suite.survey(workloads, trial);
      continue;
    }
    for (const Workload& workload : workloads) {
      benchmark::RegisterBenchmark((title + ":" + workload.id).c_str(), run_row, suite, workload,
                                   trial, options.describe)
          ->Iterations(1)
          ->UseManualTime()
          ->Unit(benchmark::kMicrosecond);
    }
  }
  return workloads.size();
}

void run_benchmarks(int argc, char** argv) {
  benchmark::Initialize(&argc, argv, print_usage);
  const Options options = parse_options(argc, argv);
  std::size_t surveyed = 0;
  std::size_t registered = 0;
  for (const Suite* suite : options.suites) {
    (suite->survey != nullptr ? surveyed : registered) += start_suite(*suite, options);
  }
  Report report;
  const std::size_t timed = registered > 0 ? benchmark::RunSpecifiedBenchmarks(&report) : 0;
  benchmark::Shutdown();
  if (surveyed + timed == 0) throw std::runtime_error("no row matches the filter");
  if (report.failures() > 0) {
    throw std::runtime_error(std::to_string(report.failures()) + " rows failed");
  }
}

}  // namespace
}  // namespace respool::bench

int main(int argc, char** argv) try {
  respool::bench::run_benchmarks(argc, argv);
  return EXIT_SUCCESS;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "respool_bench: %s\n", failure.what());
  return EXIT_FAILURE;
}
