#include "timing.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>

namespace respool::bench {
namespace {

constexpr std::size_t kFewestTurns = 3;
constexpr double kTurnsWanted = 40;

double take_turn(const std::function<void()>& call, Seconds length, Seconds warm_up) {
  const auto warm = Clock::now() + warm_up;
  do {
    call();
  } while (Clock::now() < warm);
  const auto start = Clock::now();
  std::size_t count = 0;
  Seconds elapsed{};
  // Growing batches keep the cost of reading the clock out of a short call's time.
  do {
    const std::size_t batch = 1 + count / 2;
    for (std::size_t i = 0; i < batch; ++i) call();
    count += batch;
    elapsed = Clock::now() - start;
  } while (elapsed < length);
  return elapsed.count() * 1e6 / static_cast<double>(count);
}

}  // namespace

std::vector<double> time_in_turns(const std::vector<std::function<void()>>& calls, Seconds budget,
                                  Seconds warm_up, double (*summary)(std::vector<double>)) {
  const Seconds turn = budget / (kTurnsWanted * static_cast<double>(calls.size()));
  const auto deadline = Clock::now() + budget;
  std::vector<std::vector<double>> turns(calls.size());
  const std::size_t fewest = budget > Seconds::zero() ? kFewestTurns : 1;
  while (turns[0].size() < fewest || Clock::now() < deadline) {
    for (std::size_t i = 0; i < calls.size(); ++i) {
      turns[i].push_back(take_turn(calls[i], turn, warm_up));
    }
  }
  std::vector<double> summaries(calls.size());
  std::ranges::transform(turns, summaries.begin(), summary);
  return summaries;
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

double least(std::vector<double> values) { return std::ranges::min(values); }

double geometric_mean(const std::vector<double>& values) {
  double sum = 0;
  for (const double value : values) sum += std::log(value);
  return std::exp(sum / static_cast<double>(values.size()));
}

}  // namespace respool::bench
