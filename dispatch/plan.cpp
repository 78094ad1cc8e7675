// Creating plans, and asking them questions.
#include <algorithm>
#include <memory>
#include <new>

#include "dispatch/compile.hpp"
#include "dispatch/plan_impl.hpp"
#include "dispatch/run/execute.hpp"
#include "dispatch/run/sampler.hpp"
#include "dispatch/run/threads.hpp"
#include "dispatch/run/unpool.hpp"
#include "dispatch/targets.hpp"
#include "tables/checks.hpp"
#include "tables/sampling.hpp"

namespace respool {
namespace {

const Runner* make_sampler(const Compiler& compiler, const Operator& op, const Layouts& layouts) {
  if (is_empty(layouts.output.shape)) return compiler.arena.copy(Executor(nullptr));
  if (const auto* boxes = std::get_if<RoiAlign>(&op))
    return plan_roi_align(compiler, *boxes, layouts);
  return plan_grid_sample(compiler, *std::get_if<GridSample>(&op), layouts);
}

Status make_runner(const Compiler& compiler, const Operator& op, const Problem& problem,
                   const Layouts& layouts, const Runner*& runner) {
  if (samples(op)) {
    runner = make_sampler(compiler, op, layouts);
    return runner != nullptr ? Status{} : out_of_memory("a plan");
  }
  if (problem.fold == Fold::unpool) return plan_unpool(compiler, problem, layouts, runner);
  const Program* programs = nullptr;
  if (!is_empty(layouts.output.shape)) {
    RESPOOL_TRY(compiler.add_problem(problem, layouts, programs));
  }
  runner = compiler.arena.copy(Executor(programs));
  return runner != nullptr ? Status{} : out_of_memory("a plan");
}

}  // namespace

Status Plan::Impl::build(const Operator& op, const Layouts& given, const Execution& execution) {
  RESPOOL_TRY(choose_threads(execution.threads, threads));
  TargetChoice choice;
  RESPOOL_TRY(choose_target(execution.target, choice));
  target = choice.target;

  Layouts layouts = given;
  RESPOOL_TRY(complete_layouts(layouts));
  Problem problem;
  RESPOOL_TRY(samples(op) ? check_sampling(op, layouts) : pose(op, layouts, arena, problem));
  input = {"input", layouts.input};
  output = {"output", layouts.output};
  if (layouts.indices) indices = {samples(op) ? "batch_indices" : "indices", *layouts.indices};
  if (layouts.coordinates) coordinates = {coordinates_name(op), *layouts.coordinates};
  RESPOOL_TRY(output.check_distinct());
  if (problem.fold == Fold::unpool) read_indices = &Buffers::unpool_indices;
  if (samples(op)) read_indices = &Buffers::batch_indices;
  if (read_indices == nullptr) RESPOOL_TRY(indices.check_distinct());

  RESPOOL_TRY(make_runner({choice.machine, *choice.kernels, arena}, op, problem, layouts, runner));
  if (runner->scratch_size > std::int64_t{1} << addressable_bits(62)) {
    return unsupported("input shape and window need more scratch than this machine can address");
  }
  scratch_size = runner->scratch_size > 0 ? runner->scratch_size + kAlignment : 0;
  Writer out(description);
  out << name(target) << " (" << choice.reason << "): ";
  runner->describe(out);
  return {};
}

Result<Plan> Plan::create(const Operator& op, const Layouts& layouts,
                          const Execution& execution) noexcept {
  std::unique_ptr<Impl> impl(new (std::nothrow) Impl);
  if (impl == nullptr) return out_of_memory("a plan");
  RESPOOL_TRY(impl->build(op, layouts, execution));
  Plan plan;
  plan.impl_ = impl.release();
  return plan;
}

Plan::~Plan() { delete impl_; }

std::size_t Plan::task_count() const noexcept { return impl_ ? impl_->runner->task_count : 0; }

std::size_t Plan::scratch_size() const noexcept { return impl_ ? impl_->scratch_size : 0; }

Target Plan::target() const noexcept { return impl_ ? impl_->target : Target::automatic; }

bool Plan::vectorized() const noexcept {
  return impl_ != nullptr && impl_->target != Target::scalar && impl_->runner->vectorized;
}

const char* Plan::description() const noexcept {
  return impl_ ? impl_->description.data() : "an empty plan";
}

const char* version() noexcept { return RESPOOL_VERSION; }

}  // namespace respool
