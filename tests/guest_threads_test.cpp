// respool's threads inside a host: forks, floating-point modes, the environment's cap and arenas.
// Only other processes call respool, so each starts with one thread and an untouched oneTBB.
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <atomic>
#include <cfenv>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <iterator>
#include <vector>

#ifdef __SSE__
#include <xmmintrin.h>
#endif

#include "tests/suite.hpp"
#include "tests/support/process.hpp"
#include "tests/support/traps.hpp"

namespace respool::test {
namespace {

constexpr int kSide = 400;
constexpr int kChannels = 16;

// Averages 3x3 windows of a tensor that is large enough for several threads.
Result<Plan> plan_pool(int threads) {
  const Layout layout{DataType::float32, {1, kChannels, kSide, kSide}};
  return Plan::create(AveragePool{.kernel_shape = {3, 3}, .pads = {1, 1, 1, 1}}, {layout, layout},
                      {.threads = threads});
}

std::vector<float> pool(const Plan& plan, float scale = 1) {
  std::vector<float> x(kChannels * kSide * kSide);
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = scale * static_cast<float>(1 + i % 11);
  std::vector<float> y(x.size());
  EXPECT_STREQ(plan.run({x.data(), y.data()}).message(), "");
  return y;
}

std::vector<float> pool(int threads, float scale = 1) { return pool(*plan_pool(threads), scale); }

bool same_bits(const std::vector<float>& a, const std::vector<float>& b) {
  return std::memcmp(a.data(), b.data(), a.size() * sizeof(float)) == 0;
}

std::ptrdiff_t thread_count() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

// Runs `work` as a host with its own arena does. It has room for workers on a single core too.
void in_arena(int concurrency, const std::function<void()>& work) {
  const tbb::global_control allowed(tbb::global_control::max_allowed_parallelism, 4);
  tbb::task_arena(concurrency).execute(work);
}

bool starts_threads(int threads, int concurrency = 4) {
  const std::ptrdiff_t before = thread_count();
  in_arena(concurrency, [&] { pool(threads); });
  return thread_count() > before;
}

class HostsThreads : public testing::Test {
 protected:
  void SetUp() override {
    unsetenv("RESPOOL_THREADS");
    unsetenv("OMP_NUM_THREADS");
  }
};

TEST_F(HostsThreads, AChildForkedAfterAThreadedCallStartsNone) {
  in_new_process([] {
    const std::vector<float> expected = pool(0);
    const auto expect_inline = [&] {
      const std::ptrdiff_t before = thread_count();
      EXPECT_TRUE(same_bits(pool(0), expected));
      EXPECT_TRUE(same_bits(pool(2), expected));
      EXPECT_EQ(thread_count(), before);
    };
    in_child([&] {
      expect_inline();
      in_child(expect_inline);
    });
  });
}

// The parent has no workers yet, so a child that used oneTBB would be seen to start them.
TEST_F(HostsThreads, AChildStaysOutOfASchedulerThatItsParentEntered) {
  in_new_process([] {
    ASSERT_FALSE(starts_threads(0, 1));
    in_child([] {
      in_child([] { EXPECT_FALSE(starts_threads(0)) << "in a grandchild"; });
      EXPECT_FALSE(starts_threads(0));
      EXPECT_FALSE(starts_threads(2));
    });
    EXPECT_TRUE(starts_threads(0)) << "in the parent";
  });
}

TEST_F(HostsThreads, AnyForkedChildRunsInlineByDefault) {
  in_child([] { EXPECT_FALSE(starts_threads(0)); });
  in_child([] {
    setenv("OMP_NUM_THREADS", "4", 1);
    EXPECT_FALSE(starts_threads(0));
  });
}

TEST_F(HostsThreads, AForkedChildRunsItsParentsPlanInline) {
  in_new_process([] {
    const Result<Plan> plan = plan_pool(0);
    in_child([&] {
      const std::ptrdiff_t before = thread_count();
      in_arena(4, [&] { pool(*plan); });
      EXPECT_EQ(thread_count(), before);
    });
  });
}

#ifdef __GLIBC__
#if __GLIBC_PREREQ(2, 34)
// _Fork runs no handlers, so its child is like one that loads respool after the fork.
TEST_F(HostsThreads, AChildRunsInlineThoughRespoolMissedTheFork) {
  in_child([] { EXPECT_FALSE(starts_threads(0)); }, _Fork);
}
#endif
#endif

TEST_F(HostsThreads, AChildForkedAfterInlineCallsMayAskForThreads) {
  in_new_process([] {
    pool(1);
    in_child([] { EXPECT_TRUE(starts_threads(2)); });
    in_child([] {
      setenv("RESPOOL_THREADS", "0", 1);
      EXPECT_TRUE(starts_threads(0));
    });
  });
}

// The first threaded call has the mode that `enter` sets, the second the default, and so on.
void expect_mode_followed(void (*enter)(), float scale) {
  in_new_process([&] {
    const std::vector<float> usual = pool(1, scale);
    enter();
    const std::vector<float> special = pool(1, scale);
    ASSERT_FALSE(same_bits(special, usual));
    in_arena(4, [&] {
      for (int round = 0; round < 2; ++round) {
        enter();
        EXPECT_TRUE(same_bits(pool(0, scale), special));
        std::fesetenv(FE_DFL_ENV);
        EXPECT_TRUE(same_bits(pool(0, scale), usual));
      }
    });
  });
}

TEST_F(HostsThreads, FollowTheCallersRounding) {
  expect_mode_followed([] { std::fesetround(FE_UPWARD); }, 1);
}

#ifdef __SSE__
TEST_F(HostsThreads, FollowTheCallersFlushToZero) {
  expect_mode_followed([] { _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON); }, 1e-39F);
}
#endif

// Each average of these overflows, on whichever worker computes it.
TEST_F(HostsThreads, DoNotTrap) {
  in_new_process([] {
    const std::vector<float> x(kChannels * kSide * kSide, 3e38F);
    std::vector<float> y(x.size());
    const Result<Plan> plan = plan_pool(0);
    const auto run_plan = [&] { EXPECT_TRUE(plan->run({x.data(), y.data()})); };
    EXPECT_TRUE(runs_under_traps(run_plan)) << "as oneTBB starts";
    for (int round = 0; round < 8; ++round) {
      in_arena(4, [&] { EXPECT_TRUE(runs_under_traps(run_plan)); });
    }
  });
}

// A host's task that calls respool may hold a lock, or use a buffer that belongs to its thread.
TEST_F(HostsThreads, AWaitingCallerTakesNoneOfTheHostsTasks) {
  in_new_process([] {
    const std::vector<float> x(kChannels * kSide * kSide, 1);
    const Result<Plan> plan = plan_pool(0);
    std::atomic<int> reentries = 0;
    const auto hosts_task = [&](int /*number*/) {
      thread_local std::vector<float> y(x.size());
      thread_local int depth = 0;
      if (++depth > 1) ++reentries;
      if (depth == 1) {
        EXPECT_TRUE(plan->run({x.data(), y.data()}));
      }
      --depth;
    };
    in_arena(4, [&] { tbb::parallel_for(0, 200, hosts_task, tbb::simple_partitioner()); });
    EXPECT_EQ(reentries, 0);
  });
}

struct Environment {
  const char* respool_threads;
  const char* omp_num_threads;

  void enter() const {
    if (respool_threads != nullptr) setenv("RESPOOL_THREADS", respool_threads, 1);
    if (omp_num_threads != nullptr) setenv("OMP_NUM_THREADS", omp_num_threads, 1);
  }
};

void expect_threads(bool expected, int threads, const std::vector<Environment>& environments) {
  for (const Environment& environment : environments) {
    in_new_process([&] {
      environment.enter();
      EXPECT_EQ(starts_threads(threads), expected)
          << testing::PrintToString(environment.respool_threads) << " and "
          << testing::PrintToString(environment.omp_num_threads);
    });
  }
}

TEST_F(HostsThreads, NoneStartsUnderACapOfOne) {
  expect_threads(false, 0, {{"1", nullptr}, {"1", "4"}, {"", "1"}});
  expect_threads(false, 0, {{nullptr, "1"}, {nullptr, "1,4"}, {nullptr, " 1 "}});
}

TEST_F(HostsThreads, OtherValuesAllowThem) {
  expect_threads(true, 0, {{nullptr, nullptr}, {"2", "1"}, {"0", "1"}, {"4294967297", nullptr}});
  for (const char* value : {"4,1", "", "0", "-1", "1x", "auto"}) {
    expect_threads(true, 0, {{nullptr, value}});
  }
}

TEST_F(HostsThreads, ACallsOwnCountOverridesTheCap) {
  expect_threads(true, 2, {{"1", "1"}, {"junk", nullptr}});
}

TEST_F(HostsThreads, JunkInRespoolsOwnVariableIsAnError) {
  in_new_process([] {
    const Layout point{DataType::float32, {1, 1, 1}};
    for (const char* value : {"many", "-1", "1.5"}) {
      setenv("RESPOOL_THREADS", value, 1);
      const Status status = Plan::create(GlobalMaxPool{}, {point, point}).status();
      EXPECT_TRUE(fails_with(status, StatusCode::invalid_argument, "RESPOOL_THREADS"));
      EXPECT_TRUE(fails_with(status, StatusCode::invalid_argument, value));
    }
  });
}

TEST_F(HostsThreads, StayInTheCallersArena) {
  in_new_process([] { EXPECT_FALSE(starts_threads(4, 1)); });
}

}  // namespace
}  // namespace respool::test
