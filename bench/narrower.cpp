#include "narrower.hpp"

#include <algorithm>
#include <cstddef>
#include <span>

#include "layer.hpp"

namespace respool::bench {
namespace {

// Among thousands of short timings a few are disturbed, so a suspect is timed again for longer.
// A disturbance only adds time, and can last many turns, so the quickest turn counts.
constexpr int kSecondLook = 100;
// After scalar code, Intel's cores run wide vectors slowly for a while. A second look waits that
// out.
constexpr Seconds kWakingWideUnits{2e-3};

double greatest_slowdown(std::span<const double> widest_first) {
  double greatest = widest_first.size() > 1 ? 0 : 1;
  for (std::size_t i = 0; i + 1 < widest_first.size(); ++i) {
    greatest = std::max(greatest, widest_first[i] / std::ranges::min(widest_first.subspan(i + 1)));
  }
  return greatest;
}

}  // namespace

std::vector<double> against_narrower(const Workload& workload, const Trial& trial) {
  const Layer layer(workload);
  const List<Target> all = targets();
  // The turn after the scalar one finds the caches and the clock in another state, so it is a
  // spare.
  std::vector<Call> calls{layer.planned({1, all[0]})};
  for (const Target target : all) calls.push_back(layer.planned({1, target}));
  const std::size_t widest = std::ranges::find(all, trial.target) - all.begin();
  const auto measure = [&](Seconds budget, Seconds warm_up) {
    std::vector<double> figures = time_in_turns(calls, budget, warm_up, least);
    figures.erase(figures.begin());
    figures.push_back(greatest_slowdown(std::span(figures).subspan(widest)));
    return figures;
  };
  const std::vector<double> figures = measure(trial.budget, {});
  return figures.back() > kCliff ? measure(kSecondLook * trial.budget, kWakingWideUnits) : figures;
}

std::vector<std::string> narrower_columns() {
  std::vector<std::string> columns;
  for (const Target target : targets()) columns.emplace_back(name(target));
  columns.emplace_back("x narrower");
  return columns;
}

}  // namespace respool::bench
