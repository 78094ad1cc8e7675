// Running a plan's tasks: inline, one by one, or on workers.
#include <algorithm>
#include <atomic>
#include <new>
#include <utility>

#include "dispatch/plan_impl.hpp"
#include "dispatch/run/threads.hpp"
#include "tables/errors.hpp"
#include "tables/float_guard.hpp"

namespace respool {
namespace {

Status refuse_empty_plan() { return invalid("the plan is empty, but must come from Plan::create"); }

// A worker's next task. Each starts on a stretch of its own, which keeps its data in its own cache
// from one run to the next, and then helps the others. oneTBB's partitioners measured slower, by
// 16% (static), 3% (auto) and 1% (affinity), and the last two cannot keep to a count of threads.
struct alignas(kAlignment) Cursor {
  std::atomic<std::int64_t> next;
  std::int64_t end;

  // Relaxed: tasks are independent, and an ordering would hide their races from the sanitizer.
  std::int64_t claim() { return next.fetch_add(1, std::memory_order_relaxed); }
};

Status plan_and_run(const Operator& op, const Layouts& layouts, const Buffers& buffers,
                    const Execution& execution) {
  const Result<Plan> plan = Plan::create(op, layouts, execution);
  return plan ? plan->run(buffers) : plan.status();
}

}  // namespace

Status Plan::Impl::check(const Buffers& buffers) const {
  if (runner->task_count == 0) return {};
  const void* index_data = read_indices != nullptr ? buffers.*read_indices : buffers.indices;
  RESPOOL_TRY(input.check_address(buffers.input));
  RESPOOL_TRY(output.check_address(buffers.output));
  RESPOOL_TRY(indices.check_address(index_data));
  RESPOOL_TRY(input.check_apart(buffers.input, output, buffers.output));
  RESPOOL_TRY(output.check_apart(buffers.output, indices, index_data));
  for (const auto& [plane, data] : {std::pair{&u, buffers.u}, std::pair{&v, buffers.v}}) {
    RESPOOL_TRY(plane->check_address(data));
    RESPOOL_TRY(plane->check_apart(data, output, buffers.output));
  }
  if (read_indices == nullptr) return input.check_apart(buffers.input, indices, index_data);
  RESPOOL_TRY(coordinates.check_address(buffers.coordinates));
  RESPOOL_TRY(output.check_apart(buffers.output, coordinates, buffers.coordinates));
  const FloatGuard guard;
  return runner->check(buffers);
}

Status Plan::Impl::check(const Buffers& buffers, std::span<std::byte> scratch) const {
  const auto size = static_cast<std::int64_t>(
      scratch.data() == nullptr ? 0 : std::min<std::size_t>(scratch.size(), scratch_size));
  if (size < scratch_size) {
    return invalid("scratch has %s bytes, but the plan needs %s", Text(size).c_str(),
                   Text(scratch_size).c_str());
  }
  return check(buffers);
}

Status Plan::Impl::run_tasks(std::int64_t first, std::int64_t end, const Buffers& buffers,
                             std::byte* scratch) const {
  const FloatGuard guard;
  return runner->run(first, end, buffers, scratch);
}

Status Plan::Impl::run_on_workers(int workers, const Buffers& buffers) const {
  Arena memory;
  auto* scratch = memory.allocate<std::byte>(workers * scratch_size);
  if (scratch == nullptr) return out_of_memory("scratch");
  if (workers == 1) return run_tasks(0, runner->task_count, buffers, scratch);

  auto* cursors = memory.allocate<Cursor>(workers);
  if (cursors == nullptr) return out_of_memory("scratch");
  for (int w = 0; w < workers; ++w) {
    new (cursors + w)
        Cursor{share(runner->task_count, w, workers), share(runner->task_count, w + 1, workers)};
  }
  auto work_through = [&](int worker) {
    for (int i = 0; i < workers; ++i) {
      Cursor& cursor = cursors[(worker + i) % workers];
      for (std::int64_t task = 0; (task = cursor.claim()) < cursor.end;) {
        (void)run_tasks(task, task + 1, buffers, scratch + worker * scratch_size);
      }
    }
  };
  run_workers(
      workers,
      [](void* context, int worker) { (*static_cast<decltype(work_through)*>(context))(worker); },
      &work_through);
  return {};
}

Status Plan::run(const Buffers& buffers) const noexcept {
  if (impl_ == nullptr) return refuse_empty_plan();
  RESPOOL_TRY(impl_->check(buffers));
  const int workers = available_workers(impl_->threads, impl_->useful_workers);
  if (workers == 1 && impl_->scratch_size == 0) {
    return impl_->run_tasks(0, impl_->runner->task_count, buffers, nullptr);
  }
  return impl_->run_on_workers(workers, buffers);
}

Status Plan::run_inline(const Buffers& buffers, std::span<std::byte> scratch) const noexcept {
  if (impl_ == nullptr) return refuse_empty_plan();
  RESPOOL_TRY(impl_->check(buffers, scratch));
  return impl_->run_tasks(0, impl_->runner->task_count, buffers, align_up(scratch.data()));
}

Status Plan::run_task(std::size_t task, const Buffers& buffers,
                      std::span<std::byte> scratch) const noexcept {
  if (impl_ == nullptr) return refuse_empty_plan();
  if (task >= task_count()) {
    return invalid("task is %zu, but must be below the plan's %zu", task, task_count());
  }
  RESPOOL_TRY(impl_->check(buffers, scratch));
  const auto first = static_cast<std::int64_t>(task);
  return impl_->run_tasks(first, first + 1, buffers, align_up(scratch.data()));
}

Status run(const Operator& op, const ConstView& input, const View& output,
           const Execution& execution) noexcept {
  return plan_and_run(op, {input.layout, output.layout}, {input.data, output.data}, execution);
}

Status run_with_indices(const Operator& op, const ConstView& input, const View& output,
                        const View& indices, const Execution& execution) noexcept {
  return plan_and_run(op, {input.layout, output.layout, indices.layout},
                      {input.data, output.data, static_cast<std::int64_t*>(indices.data)},
                      execution);
}

Status run_unpool(const MaxUnpool& op, const ConstView& input, const ConstView& indices,
                  const View& output, const Execution& execution) noexcept {
  return plan_and_run(
      op, {input.layout, output.layout, indices.layout},
      {input.data, output.data, nullptr, static_cast<const std::int64_t*>(indices.data)},
      execution);
}

Status run_roi_align(const RoiAlign& op, const ConstView& input, const ConstView& rois,
                     const ConstView& batch_indices, const View& output,
                     const Execution& execution) noexcept {
  return plan_and_run(op, {input.layout, output.layout, batch_indices.layout, rois.layout},
                      {.input = input.data,
                       .output = output.data,
                       .coordinates = rois.data,
                       .batch_indices = static_cast<const std::int64_t*>(batch_indices.data)},
                      execution);
}

Status run_grid_sample(const GridSample& op, const ConstView& input, const ConstView& grid,
                       const View& output, const Execution& execution) noexcept {
  return plan_and_run(
      op, {.input = input.layout, .output = output.layout, .coordinates = grid.layout},
      {.input = input.data, .output = output.data, .coordinates = grid.data}, execution);
}

Status run_resize_yuv(const ResizeYuv& op, const ConstView& y, const ConstView& u,
                      const ConstView& v, const View& output, const Execution& execution) noexcept {
  return plan_and_run(
      op, {.input = y.layout, .output = output.layout, .u = u.layout, .v = v.layout},
      {.input = y.data, .output = output.data, .u = u.data, .v = v.data}, execution);
}

}  // namespace respool
