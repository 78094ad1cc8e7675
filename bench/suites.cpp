#include "suites.hpp"

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <variant>

#include "earnings.hpp"
#include "layer.hpp"
#include "narrower.hpp"
#include "preprocess.hpp"
#include "sorts.hpp"
#include "sweep.hpp"
#include "workers.hpp"

namespace respool::bench {
namespace {

using Figures = std::vector<double>;

constexpr int kGrowth = 10;

Figures against_floor(const Workload& workload, const Trial& trial) {
  const Layer layer(workload);
  const auto us = time_in_turns({layer.planned({1, trial.target}), layer.floor()}, trial.budget);
  return {us[0], us[1], us[0] / us[1]};
}

Figures planning(const Workload& workload, const Trial& trial) {
  const Call create = [&] {
    require(Plan::create(workload.op, workload.layouts, {1, trial.target}).status());
  };
  return time_in_turns({create}, trial.budget / 4);
}

Figures one_shot(const Workload& workload, const Trial& trial) {
  const Layer layer(workload);
  const Execution execution{1, trial.target};
  const auto us = time_in_turns(
      {layer.one_shot(execution), layer.planned(execution), layer.floor()}, trial.budget);
  return {us[0], us[1], us[2], us[0] / us[2]};
}

Figures threads(const Workload& workload, const Trial& trial) {
  const Layer layer(workload);
  const auto on = [&](int count) { return layer.planned({count, trial.target}); };
  const auto us = time_in_turns({on(2), on(1), on(0), layer.floor()}, 2 * trial.budget);
  return {us[0], us[1], us[1] / us[3], us[1] / us[2], us[1] / us[0]};
}

Figures growth(const Workload& small, const Workload& large, const Trial& trial) {
  const Layer before(small);
  const Layer after(large);
  const Execution execution{1, trial.target};
  // The large tensors would evict the small ones between turns, so each size is timed apart.
  const auto old_us = time_in_turns({before.planned(execution), before.floor()}, trial.budget / 2);
  const auto us = time_in_turns({after.planned(execution), after.floor()}, trial.budget);
  const auto scratch = [&](const Layer& layer) {
    return static_cast<double>(layer.plan(execution).scratch_size() + 1);
  };
  const double ratio = us[0] / us[1];
  return {us[0], us[1], ratio, scratch(after) / scratch(before), ratio * old_us[1] / old_us[0]};
}

// Stretches the input's axes from `begin` to `end`, and a resize's output with them.
Workload stretched(Workload workload, std::size_t begin, std::size_t end) {
  const double factor = std::pow(kGrowth, 1 / static_cast<double>(end - begin));
  auto* resize = std::get_if<Resize>(&workload.op);
  Dims shape = workload.layouts.input.shape;
  for (std::size_t axis = begin; axis < end; ++axis) {
    const std::int64_t extent = std::llround(static_cast<double>(shape[axis]) * factor);
    if (resize != nullptr) resize->sizes[axis] = resize->sizes[axis] * extent / shape[axis];
    shape[axis] = extent;
  }
  return with_shape(workload, shape);
}

Figures larger_batch(const Workload& workload, const Trial& trial) {
  return growth(workload, stretched(workload, 0, 1), trial);
}

Figures larger_area(const Workload& workload, const Trial& trial) {
  return growth(workload, stretched(workload, 2, workload.layouts.input.shape.size()), trial);
}

std::vector<Workload> fused_workloads() {
  std::vector<Workload> workloads = extra_workloads();
  std::erase_if(workloads, [](const Workload& workload) { return !workload.channel_values; });
  return workloads;
}

Figures fusion(const Workload& workload, const Trial& trial) {
  const Layer layer(workload);
  const Execution execution{1, trial.target};
  const auto us = time_in_turns(
      {layer.planned(execution), resize_then_convert(workload, layer, execution, Loop::plain),
       resize_then_convert(workload, layer, execution, Loop::vector)},
      trial.budget);
  return {us[0], us[1], us[2], us[1] / us[0], us[2] / us[0]};
}

std::vector<Workload> swept_and_listed_workloads() {
  std::vector<Workload> workloads = sweep_workloads();
  for (Workload& listed : all_workloads()) workloads.push_back(std::move(listed));
  return workloads;
}

}  // namespace

const std::vector<Suite>& suites() {
  using Columns = std::vector<std::string>;
  static const Columns floor_columns{"us", "floor us", "x floor"};
  static const Columns growth_columns{"us", "floor us", "x floor", "x scratch", "x before"};
  static const std::vector<Suite> all{
      {"rows", "layers of real models on one thread", Scope::every_target, model_workloads,
       against_floor, floor_columns},
      {"extra", "further layouts and operators on one thread", Scope::every_target, extra_workloads,
       against_floor, floor_columns},
      {"plan", "the time to make a plan", Scope::best_target, model_workloads, planning,
       Columns{"us"}},
      {"oneshot", "planning and running in one call", Scope::best_target, model_workloads, one_shot,
       Columns{"us", "planned us", "floor us", "x floor"}},
      {"threads", "the gain over one thread from the default setting and from two threads",
       Scope::best_target, model_workloads, threads,
       Columns{"two us", "one us", "one/floor", "default", "two"}},
      {.name = "workers",
       .question = "the simulated gain from 16 workers, on the layers that take over 100 us",
       .scope = Scope::best_target,
       .workloads = model_workloads,
       .measure = simulate_workers,
       .columns = {"us", "tasks", "longest us", "simulated"},
       .shortest = kShortestSharedMicroseconds},
      {"fused", "the gain over a uint8 resize followed by a plain or a vector conversion loop",
       Scope::best_target, fused_workloads, fusion,
       Columns{"us", "plain us", "vector us", "x plain", "x vector"}},
      {"batch10", "ten times the batch: how the scratch and the multiple of the floor grow",
       Scope::on_request, model_workloads, larger_batch, growth_columns},
      {"area10", "ten times the area: how the scratch and the multiple of the floor grow",
       Scope::on_request, model_workloads, larger_area, growth_columns},
      {"sweep", "the costliest of many widths, channel counts, ratios, windows, types and layouts",
       Scope::on_request, sweep_workloads, against_floor, floor_columns, true},
      {"targets", "microseconds on each target, where one is much slower than a narrower one",
       Scope::on_request, swept_and_listed_workloads, against_narrower, narrower_columns(), true,
       kCliff},
      {.name = "earnings",
       .question = "how many times slower plans are without each kind of pass, and each variant",
       .scope = Scope::on_request,
       .workloads = workloads_of_many_sorts,
       .survey = print_earnings},
  };
  return all;
}

}  // namespace respool::bench
