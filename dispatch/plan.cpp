// Creating plans, and asking them questions.
#include <algorithm>
#include <memory>
#include <new>

#include "dispatch/compile.hpp"
#include "dispatch/families.hpp"
#include "dispatch/plan_impl.hpp"
#include "dispatch/run/execute.hpp"
#include "dispatch/run/threads.hpp"
#include "dispatch/sample/family.hpp"
#include "dispatch/targets.hpp"
#include "dispatch/unpool/family.hpp"
#include "dispatch/yuv/family.hpp"
#include "tables/built_operators.hpp"
#include "tables/checks.hpp"
#include "tables/float_guard.hpp"
#include "tables/sampling.hpp"

namespace respool {
namespace {

// Waking a worker takes about as long as this much work.
constexpr double kWorkPerWorker = 1024 * 1024;

Status make_runner(const Compiler& compiler, [[maybe_unused]] const Operator& op,
                   const Problem& problem, const Layouts& layouts, const Runner*& runner) {
  if constexpr (is_built(OperatorGroup::sample)) {
    if (samples(op) && !is_empty(layouts.output.shape)) {
      const auto* boxes = std::get_if<RoiAlign>(&op);
      runner = boxes != nullptr
                   ? sample::plan_roi_align(compiler, *boxes, layouts)
                   : sample::plan_grid_sample(compiler, *std::get_if<GridSample>(&op), layouts);
      return runner != nullptr ? Status{} : out_of_memory("a plan");
    }
  }
  if constexpr (is_built(OperatorGroup::unpool)) {
    if (problem.fold == Fold::unpool)
      return unpool::plan_unpool(compiler, problem, layouts, runner);
  }
  if constexpr (is_built(OperatorGroup::yuv)) {
    if (const auto* frame = std::get_if<ResizeYuv>(&op))
      return yuv::plan_frame(compiler, *frame, layouts, runner);
  }
  const Program* programs = nullptr;
  if (!is_empty(layouts.output.shape)) {
    RESPOOL_TRY(compiler.add_problem(family_of(problem), problem, layouts, programs));
  }
  runner = compiler.arena.copy(Executor(programs));
  return runner != nullptr ? Status{} : out_of_memory("a plan");
}

}  // namespace

Status Plan::Impl::build(const Operator& op, const Layouts& given, const Execution& execution) {
  const FloatGuard guard;
  RESPOOL_TRY(choose_threads(execution.threads, threads));
  TargetChoice choice;
  RESPOOL_TRY(choose_target(execution.target, choice));
  target = choice.target;

  Layouts layouts = given;
  RESPOOL_TRY(complete_layouts(layouts));
  RESPOOL_TRY(check_built(op, layouts));
  if constexpr (is_built(OperatorGroup::sample)) {
    if (samples(op)) RESPOOL_TRY(check_sampling(op, layouts));
  }
  Problem problem;
  const bool reads_frame = std::holds_alternative<ResizeYuv>(op);
  if (!reads_frame && (layouts.u || layouts.v))
    return invalid("u or v is given, but only ResizeYuv takes them");
  if (!samples(op) && !reads_frame) RESPOOL_TRY(pose(op, layouts, arena, problem));
  input = {reads_frame ? "y" : "input", layouts.input};
  if (layouts.u) u = {"u", *layouts.u};
  if (layouts.v) v = {"v", *layouts.v};
  output = {"output", layouts.output};
  if (layouts.indices) indices = {samples(op) ? "batch_indices" : "indices", *layouts.indices};
  if (layouts.coordinates) coordinates = {coordinates_name(op), *layouts.coordinates};
  RESPOOL_TRY(output.check_distinct());
  if (problem.fold == Fold::unpool) read_indices = &Buffers::unpool_indices;
  if (samples(op)) read_indices = &Buffers::batch_indices;
  if (read_indices == nullptr) RESPOOL_TRY(indices.check_distinct());

  RESPOOL_TRY(make_runner({choice.machine, target, arena}, op, problem, layouts, runner));
  if (runner->scratch_size > std::int64_t{1} << addressable_bits(62)) {
    return unsupported("input shape and window need more scratch than this machine can address");
  }
  scratch_size = runner->scratch_size > 0 ? runner->scratch_size + kAlignment : 0;
  useful_workers = static_cast<int>(std::max(
      std::min(runner->work / kWorkPerWorker, static_cast<double>(runner->task_count)), 1.0));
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
