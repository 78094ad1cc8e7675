// The default executor: oneTBB inside the caller's arena, or the calling thread without it.
#pragma once

#include "respool/status.hpp"

namespace respool {

// The most threads that a plan may use, or 0 for all: `wanted`, else the environment's cap.
Status choose_threads(int wanted, int& threads);

// How many workers may run at once when `threads` are wanted; 0 wants all.
int available_workers(int threads);

// Calls `work(context, worker)` for some of the workers, perhaps at once, and at least for one.
// So each must carry on until nothing is left to do. All have the caller's floating-point mode.
void run_workers(int workers, void (*work)(void* context, int worker), void* context);

}  // namespace respool
