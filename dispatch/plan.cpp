// Creating plans, and asking them questions.
#include <algorithm>
#include <memory>
#include <new>

#include "dispatch/describe.hpp"
#include "dispatch/plan_impl.hpp"
#include "dispatch/threads.hpp"
#include "tables/checks.hpp"

namespace respool {
namespace {

Status complete_layouts(Layouts& layouts) {
  RESPOOL_TRY(check_shape("input shape", layouts.input.shape));
  RESPOOL_TRY(complete_layout("input", layouts.input));
  RESPOOL_TRY(check_shape("output shape", layouts.output.shape));
  RESPOOL_TRY(complete_layout("output", layouts.output));
  if (!layouts.indices) return {};
  RESPOOL_TRY(check_shape("indices shape", layouts.indices->shape));
  return complete_layout("indices", *layouts.indices);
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
  RESPOOL_TRY(pose(op, layouts, arena, problem));
  input = {"input", layouts.input};
  output = {"output", layouts.output};
  if (layouts.indices) indices = {"indices", *layouts.indices};
  RESPOOL_TRY(output.check_distinct());

  if (problem.fold == Fold::unpool) {
    RESPOOL_TRY(plan_unpool(problem, layouts, *choice.kernels, arena, unpool));
    task_count = is_empty(layouts.input.shape) && is_empty(layouts.output.shape) ? 0 : 1;
  } else if (!is_empty(layouts.output.shape)) {
    RESPOOL_TRY(indices.check_distinct());
    RESPOOL_TRY(compile(problem, layouts, *choice.kernels, arena, programs));
  }
  vectorized = target != Target::scalar && unpool == nullptr;
  for (const Program* program = programs; program != nullptr; program = program->next) {
    task_count += program->task_count;
    work += program->work;
    // With room to align it.
    if (program->scratch_size > 0) {
      scratch_size = std::max(scratch_size, program->scratch_size + kAlignment);
    }
    for (const Pass& pass : program->passes) vectorized &= pass.vectorized;
  }
  describe(choice, programs, unpool != nullptr ? "fill, scalar scatter" : "nothing to do",
           description);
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

std::size_t Plan::task_count() const noexcept { return impl_ ? impl_->task_count : 0; }

std::size_t Plan::scratch_size() const noexcept { return impl_ ? impl_->scratch_size : 0; }

Target Plan::target() const noexcept { return impl_ ? impl_->target : Target::automatic; }

bool Plan::vectorized() const noexcept { return impl_ != nullptr && impl_->vectorized; }

const char* Plan::description() const noexcept {
  return impl_ ? impl_->description.data() : "an empty plan";
}

const char* version() noexcept { return RESPOOL_VERSION; }

}  // namespace respool
