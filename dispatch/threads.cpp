#include "dispatch/threads.hpp"

#ifdef RESPOOL_WITH_TBB

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/partitioner.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>

namespace respool {

int available_workers(int threads) {
  const int most = tbb::this_task_arena::max_concurrency();
  return threads == 0 ? most : std::min(threads, most);
}

void run_workers(int workers, void (*work)(void*, int), void* context) {
  try {
    // Isolated, so that cancelling the host's own tasks cannot skip a worker.
    tbb::task_group_context isolated(tbb::task_group_context::isolated);
    tbb::parallel_for(
        0, workers, [&](int worker) { work(context, worker); }, tbb::static_partitioner(),
        isolated);
  } catch (...) {
    // oneTBB could not get threads or memory, and has no worker running any more.
    work(context, 0);
  }
}

}  // namespace respool

#else

namespace respool {

int available_workers(int /*threads*/) { return 1; }

void run_workers(int /*workers*/, void (*work)(void*, int), void* context) { work(context, 0); }

}  // namespace respool

#endif
