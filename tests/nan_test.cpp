// On x86, maxima learn of a NaN from the invalid-operation flag, which also belongs to the caller.
#include <cfenv>
#include <cmath>

#include "tests/suite.hpp"

namespace respool::test {
namespace {

Case pooling_of_many_tiles(Channels channels) {
  return dense_case(MaxPool{.kernel_shape = {3, 3}, .pads = {1, 1, 1, 1}},
                    noise(DataType::float32, {1, 20, 70, 70}), channels);
}

RESPOOL_SUITE_ON_TARGETS(Maxima);

TEST_P(Maxima, KeepALoneNaNInAnyTile) {
  for (const Channels channels : kBothLayouts) {
    for (const std::int64_t place : {0, 50'000, 97'999}) {
      Case c = pooling_of_many_tiles(channels);
      c.input.set(place, std::nan(""));
      EXPECT_TRUE(keeps_promises(c));
    }
  }
}

TEST_P(Maxima, LeaveTheInvalidFlagAsTheyFoundIt) {
  const Case c = pooling_of_many_tiles(Channels::first);
  const Result<Plan> plan = Plan::create(c.op, c.layouts, {.threads = 1, .target = target()});
  ASSERT_TRUE(plan);
  for (const bool raised : {true, false}) {
    const Outcome outcome = Stage(c).run([&](const Buffers& buffers) {
      raised ? std::feraiseexcept(FE_INVALID) : std::feclearexcept(FE_INVALID);
      const Status status = plan->run(buffers);
      EXPECT_EQ(std::fetestexcept(FE_INVALID) != 0, raised);
      return status;
    });
    EXPECT_EQ(wrong_answer(c.answer(), outcome), "");
  }
}

}  // namespace
}  // namespace respool::test
