// Runs part of a test in another process, so that what it does to the process ends with it.
#pragma once

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <functional>
#include <iostream>

namespace respool::test {

inline constexpr unsigned kSecondsUntilHung = 300;

// A failed expectation in `checks`, a crash or a hang fails the calling test.
inline void in_child(const std::function<void()>& checks, pid_t (*make_child)() = fork) {
  std::fflush(nullptr);
  const pid_t child = make_child();
  ASSERT_GE(child, 0);
  if (child == 0) {
    alarm(kSecondsUntilHung);
    checks();
    std::fflush(nullptr);
    _exit(testing::Test::HasFailure() ? 1 : 0);
  }
  int status = 0;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0) << "the child process failed";
}

// The same in a process that starts this program anew, and so is no forked child.
inline void in_new_process(const std::function<void()>& checks) {
  const auto check_and_exit = [&] {
    alarm(kSecondsUntilHung);
    checks();
    // GoogleTest prints nothing in this process, but its parent shows what goes to stderr.
    const testing::TestResult& result =
        *testing::UnitTest::GetInstance()->current_test_info()->result();
    for (int i = 0; i < result.total_part_count(); ++i) std::cerr << result.GetTestPartResult(i);
    _exit(result.Failed() ? 1 : 0);
  };
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(check_and_exit(), testing::ExitedWithCode(0), "");
}

}  // namespace respool::test
