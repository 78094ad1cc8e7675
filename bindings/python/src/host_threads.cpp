#include "host_threads.hpp"

#include <atomic>
#include <cstddef>
#include <memory>
#include <new>

namespace respool::python {
namespace {

Status run_tasks(const Plan& plan, const Buffers& buffers, std::int64_t begin, std::int64_t end) {
  const std::size_t size = plan.scratch_size();
  const std::unique_ptr<std::byte[]> scratch(new (std::nothrow) std::byte[size]);
  if (scratch == nullptr) return {StatusCode::out_of_memory, "no memory for a thread's scratch"};
  if (end - begin == static_cast<std::int64_t>(plan.task_count())) {
    return plan.run_inline(buffers, {scratch.get(), size});
  }
  Status status;
  for (std::int64_t task = begin; status && task < end; ++task) {
    status = plan.run_task(task, buffers, {scratch.get(), size});
  }
  return status;
}

}  // namespace

Status run_on_host_threads(const Plan& plan, const Buffers& buffers, ParallelFor parallel_for) {
  struct Job {
    const Plan& plan;
    const Buffers& buffers;
    std::atomic<bool> failed = false;
    Status first_failure{};
  } job{plan, buffers};
  const auto work = [](std::int64_t begin, std::int64_t end, void* opaque) {
    Job& shared = *static_cast<Job*>(opaque);
    const Status status = run_tasks(shared.plan, shared.buffers, begin, end);
    if (!status && !shared.failed.exchange(true)) shared.first_failure = status;
  };
  if (parallel_for(0, static_cast<std::int64_t>(plan.task_count()), 1, work, &job) != 0) {
    return {StatusCode::unsupported, "the host could not run the tasks on its threads"};
  }
  return job.first_failure;
}

}  // namespace respool::python
