#include "dispatch/run/threads.hpp"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <limits>
#include <optional>

#include "tables/errors.hpp"

#ifdef RESPOOL_WITH_TBB
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/partitioner.h>
#include <oneapi/tbb/task_arena.h>

#include <atomic>
#ifndef _WIN32
#include <pthread.h>
#endif
#endif

#ifdef RESPOOL_THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>
#endif

namespace respool {
namespace {

// OpenMP's syntax: blanks may surround the count, and those of nested levels follow a comma.
std::optional<int> parse_thread_count(const char* text) {
  char* end = nullptr;
  const long long count = std::strtoll(text, &end, 10);
  if (end == text || count < 0) return std::nullopt;
  while (std::isspace(static_cast<unsigned char>(*end)) != 0) ++end;
  if (*end != '\0' && *end != ',') return std::nullopt;
  return static_cast<int>(std::min<long long>(count, std::numeric_limits<int>::max()));
}

}  // namespace

Status choose_threads(int wanted, int& threads) {
  if (wanted < 0) return invalid("threads is %d, but must be positive, or 0 for all", wanted);
  threads = wanted;
  if (wanted > 0) return {};
  if (const char* own = std::getenv("RESPOOL_THREADS"); own != nullptr && *own != '\0') {
    const std::optional<int> cap = parse_thread_count(own);
    if (!cap) return invalid("RESPOOL_THREADS is '%.40s', but must be positive, or 0 for all", own);
    threads = *cap;
  } else if (const char* openmp = std::getenv("OMP_NUM_THREADS")) {
    // It was set for other libraries, so a bad value is no reason to refuse a plan.
    threads = parse_thread_count(openmp).value_or(0);
  }
  return {};
}

#ifdef RESPOOL_WITH_TBB

namespace {

// A forked child inherits oneTBB's locks, but not the threads that hold them.
std::atomic<bool> scheduler_started = false;
bool scheduler_inherited = false;
#ifdef _WIN32
constexpr bool kWatchingForks = true;  // There are none.
#else
const bool kWatchingForks =
    pthread_atfork(nullptr, nullptr, [] { scheduler_inherited = scheduler_started; }) == 0;
#endif

// Tells the thread sanitizer of an ordering inside oneTBB's binary, where it cannot see.
struct Handover {
#ifdef RESPOOL_THREAD_SANITIZER
  void give() { __tsan_release(this); }
  void take() { __tsan_acquire(this); }
#else
  void give() {}
  void take() {}
#endif
};

}  // namespace

int available_workers(int threads) {
  if (threads == 1 || scheduler_inherited || !kWatchingForks) return 1;
  // Before the first call into oneTBB, since another thread may fork at any time.
  if (!scheduler_started) scheduler_started = true;
  const int most = tbb::this_task_arena::max_concurrency();
  return threads == 0 ? most : std::min(threads, most);
}

void run_workers(int workers, void (*work)(void*, int), void* context) {
  Handover start;
  Handover finish;
  const auto run_worker = [&](int worker) {
    start.take();
    work(context, worker);
    finish.give();
  };
  start.give();
  try {
    // Isolated, so that cancelling the host's own tasks cannot skip a worker.
    tbb::task_group_context group(tbb::task_group_context::isolated,
                                  tbb::task_group_context::fp_settings);
    tbb::parallel_for(0, workers, run_worker, tbb::static_partitioner(), group);
  } catch (...) {
    // oneTBB could not get threads or memory, and has no worker running any more.
    work(context, 0);
  }
  finish.take();
}

#else

int available_workers(int /*threads*/) { return 1; }

void run_workers(int /*workers*/, void (*work)(void*, int), void* context) { work(context, 0); }

#endif

}  // namespace respool
