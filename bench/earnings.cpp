#include "earnings.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdio>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

#include "layer.hpp"
#include "omission.hpp"
#include "sorts.hpp"

namespace respool::bench {
namespace {

// A kernel that gains less than this on every sort of layer is not worth its code.
constexpr double kLeastEarning = 1.25;
// Each layer has several plans to time, and there are many layers.
constexpr double kShareOfBudget = 0.05;

struct Earning {
  // Layers that have no plan without it, or only one with scalar passes. They are not timed.
  std::size_t needed = 0;
  // For each sort, the slowdowns of the other layers whose plans change without it.
  std::map<std::string, std::vector<double>> slowdowns;
};

using Earnings = std::map<std::string, Earning>;

void add_earnings(const Workload& workload, const Trial& trial, Earnings& earnings) {
  const std::optional<Attempt> usual = plan_without("", workload, trial.target);
  if (!usual) throw std::runtime_error("it has no plan");
  const Layer layer(workload);
  std::vector<Call> calls{layer.checked(usual->run, trial.target)};
  std::vector<Earning*> timed;
  for (const std::string& omitted : omissions_for(workload)) {
    Earning& earning = earnings[omitted];
    const std::optional<Attempt> other = plan_without(omitted, workload, trial.target);
    if (!other || (usual->vectorized && !other->vectorized)) {
      ++earning.needed;
    } else if (other->description != usual->description) {
      calls.push_back(layer.checked(other->run, trial.target));
      timed.push_back(&earning);
    }
  }
  if (timed.empty()) return;
  const Seconds budget = trial.budget * kShareOfBudget * static_cast<double>(calls.size());
  const std::vector<double> us = time_in_turns(calls, budget);
  for (std::size_t i = 0; i < timed.size(); ++i) {
    timed[i]->slowdowns[sort_of(workload)].push_back(us[i + 1] / us[0]);
  }
}

void print_earning(const std::string& omitted, const Earning& earning) {
  std::vector<double> all;
  for (const auto& [sort, slowdowns] : earning.slowdowns) {
    all.insert(all.end(), slowdowns.begin(), slowdowns.end());
  }
  std::printf("%-40s %7zu %7zu", omitted.c_str(), all.size() + earning.needed, earning.needed);
  if (!all.empty()) {
    // A lone layer may be an accident, so it speaks only if no sort has more.
    const auto worst = std::ranges::max_element(earning.slowdowns, {}, [](const auto& entry) {
      return std::pair(entry.second.size() > 1, geometric_mean(entry.second));
    });
    const double slowdown = geometric_mean(worst->second);
    const bool earns = earning.needed > 0 || slowdown >= kLeastEarning;
    std::printf(" %7.2f %7.2f%c %s (%zu)", geometric_mean(all), slowdown, earns ? ' ' : '!',
                worst->first.c_str(), worst->second.size());
  }
  std::printf("\n");
}

}  // namespace

void print_earnings(const std::vector<Workload>& workloads, const Trial& trial) {
  Earnings earnings;
  for (const Workload& workload : workloads) {
    try {
      add_earnings(workload, trial, earnings);
    } catch (const std::runtime_error& failure) {
      throw std::runtime_error(workload.id + ": " + failure.what());
    }
  }
  std::printf("%-40s %7s %7s %7s %7s  %s\n", "", "chosen", "needed", "mean", "worst",
              "its sort (layers)");
  for (const auto& [omitted, earning] : earnings) print_earning(omitted, earning);
  std::printf("%zu layers. ! marks what earns under %g times on every sort.\n", workloads.size(),
              kLeastEarning);
}

}  // namespace respool::bench
