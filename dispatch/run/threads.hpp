// The default executor: oneTBB inside the caller's arena, or the calling thread without it.
#pragma once

#include "respool/status.hpp"

namespace respool {

struct ThreadCap {
  int count = 0;  // 0 for all.
  // Whether the call or RESPOOL_THREADS gave the count. Only then may a forked child use threads.
  bool is_explicit = false;
};

// `wanted` if it is positive, else the environment's cap.
Status choose_threads(int wanted, ThreadCap& cap);

// How many workers may run at once, from 1 to `useful`.
int available_workers(ThreadCap cap, int useful);

// Calls `work(context, worker)` for some of the workers, perhaps at once, and at least for one.
// So each must carry on until nothing is left to do. All have the caller's floating-point mode.
// While the caller waits, it takes none of the host's other tasks.
void run_workers(int workers, void (*work)(void* context, int worker), void* context);

}  // namespace respool
