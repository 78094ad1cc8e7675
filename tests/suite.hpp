// What the GoogleTest suites share.
#pragma once

#include <gtest/gtest.h>

#include <array>
#include <functional>
#include <string>

#include "respool/respool.hpp"
#include "tests/support/judge.hpp"

namespace respool {

void PrintTo(Target target, std::ostream* out);

namespace test {

// A test of this fixture runs once for each target, and is skipped where that one is missing.
class OnTarget : public testing::TestWithParam<Target> {
 protected:
  void SetUp() override;

  static Target target() { return GetParam(); }
  static Execution on_target() { return {.target = target()}; }

  // Checks every promise. A failure, or a crash, prints `label` and the whole case.
  static testing::AssertionResult keeps_promises(const Case& c, const std::string& label = "");
  // The output on this target.
  static Outcome outcome_of(const Case& c);
};

inline constexpr std::array kEveryTarget{Target::scalar, Target::sse4,       Target::avx2,
                                         Target::avx512, Target::avx512vbmi, Target::neon};

#define RESPOOL_SUITE_ON_TARGETS(Name)                              \
  using Name = OnTarget;                                            \
  INSTANTIATE_TEST_SUITE_P(, Name, testing::ValuesIn(kEveryTarget), \
                           testing::PrintToStringParamName())

enum class Channels { first, last };
inline constexpr std::array kBothLayouts{Channels::first, Channels::last};

Layout dense(DataType type, const Dims& shape, Channels channels = Channels::first);

// A case with dense layouts, and the output shape that the oracle gives.
Case dense_case(const Operator& op, Tensor input, Channels channels = Channels::first);

// Seeded values that suit any operator.
Tensor noise(DataType type, const Dims& shape);

// The first few random cases of every family, less those that the build leaves out. A failure in
// `check` prints the case.
void for_seeded_cases(std::int64_t usual, const std::function<void(const Case&)>& check);

// Whether a call failed with `code` and a message that holds `word`.
testing::AssertionResult fails_with(const Status& status, StatusCode code, const std::string& word);

}  // namespace test
}  // namespace respool
