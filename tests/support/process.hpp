// Runs part of a test in a forked child, so that what it does to the process ends with it.
#pragma once

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <functional>

namespace respool::test {

// A failed expectation in `checks`, a crash or a hang fails the calling test.
inline void in_child(const std::function<void()>& checks) {
  constexpr unsigned kSecondsUntilHung = 300;
  std::fflush(nullptr);
  const pid_t child = fork();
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

}  // namespace respool::test
