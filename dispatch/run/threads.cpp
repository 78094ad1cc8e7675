#include "dispatch/run/threads.hpp"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <limits>
#include <optional>

#include "tables/errors.hpp"
#include "tables/float_guard.hpp"

#ifdef RESPOOL_WITH_TBB
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/partitioner.h>
#include <oneapi/tbb/task_arena.h>

#include <array>
#include <atomic>
#include <cstdio>
#include <cstring>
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

Status choose_threads(int wanted, ThreadCap& cap) {
  if (wanted < 0) return invalid("threads is %d, but must be positive, or 0 for all", wanted);
  cap = {wanted, wanted > 0};
  if (wanted > 0) return {};
  if (const char* own = std::getenv("RESPOOL_THREADS"); own != nullptr && *own != '\0') {
    const std::optional<int> count = parse_thread_count(own);
    if (!count) {
      return invalid("RESPOOL_THREADS is '%.40s', but must be positive, or 0 for all", own);
    }
    cap = {*count, true};
  } else if (const char* openmp = std::getenv("OMP_NUM_THREADS")) {
    // It was set for other libraries, so a bad value is no reason to refuse a plan.
    cap.count = parse_thread_count(openmp).value_or(0);
  }
  return {};
}

#ifdef RESPOOL_WITH_TBB

namespace {

// A forked child inherits oneTBB's locks, but not the threads that hold them. It stays out of a
// scheduler that respool has entered. Whether the host has entered it cannot be known, and such a
// child is often one of many workers, so by default it uses no threads at all.
enum class Origin { unknown, executed, forked };
std::atomic<Origin> origin = Origin::unknown;
std::atomic<bool> scheduler_started = false;
bool scheduler_inherited = false;
#ifdef _WIN32
constexpr bool kWatchingForks = true;  // There are none.
#else
void note_fork() {
  origin = Origin::forked;
  scheduler_inherited = scheduler_started;
}
const bool kWatchingForks = pthread_atfork(nullptr, nullptr, note_fork) == 0;
#endif

// A child that loads respool after its fork has run no handler. But Linux marks a process from
// its fork until it executes a program, in the ninth field of this file.
Origin ask_system_for_origin() {
#ifdef __linux__
  constexpr unsigned long kForkedWithoutExec = 0x40;
  std::array<char, 256> text{};
  if (std::FILE* file = std::fopen("/proc/self/stat", "re")) {
    text[std::fread(text.data(), 1, text.size() - 1, file)] = '\0';
    std::fclose(file);
  }
  // The second field is the program's name in brackets, which may hold any character.
  const char* field = std::strrchr(text.data(), ')');
  for (int number = 2; number < 9 && field != nullptr; ++number) {
    field = std::strchr(field + 1, ' ');
  }
  if (field != nullptr && (std::strtoul(field, nullptr, 10) & kForkedWithoutExec) != 0) {
    return Origin::forked;
  }
#endif
  return Origin::executed;
}

bool is_forked_child() {
  if (origin == Origin::unknown) origin = ask_system_for_origin();
  return origin == Origin::forked;
}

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

int available_workers(ThreadCap cap, int useful) {
  const int wanted = cap.count == 0 ? useful : std::min(cap.count, useful);
  if (wanted == 1 || scheduler_inherited || !kWatchingForks) return 1;
  if (!cap.is_explicit && is_forked_child()) return 1;
  // Before the first call into oneTBB, since another thread may fork at any time.
  if (!scheduler_started) scheduler_started = true;
  return std::min(wanted, tbb::this_task_arena::max_concurrency());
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
    tbb::this_task_arena::isolate([&] {
      // oneTBB divides ranges in floats, and clears the flags when it changes the mode. The guard
      // comes after isolate(), which may create the host's arena, and record its mode for good.
      const FloatGuard guard;
      // A group with no parent, so that cancelling the host's own tasks cannot skip a worker.
      tbb::task_group_context group(tbb::task_group_context::isolated,
                                    tbb::task_group_context::fp_settings);
      tbb::parallel_for(0, workers, run_worker, tbb::static_partitioner(), group);
    });
  } catch (...) {
    // oneTBB could not get threads or memory, and has no worker running any more.
    work(context, 0);
  }
  finish.take();
}

#else

int available_workers(ThreadCap /*cap*/, int /*useful*/) { return 1; }

void run_workers(int /*workers*/, void (*work)(void*, int), void* context) { work(context, 0); }

#endif

}  // namespace respool
