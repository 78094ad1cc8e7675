// The floating-point traps and flags belong to the caller, though kernels learn from the flags too.
// keeps_promises() runs every case with traps on, flags down and NaNs in scratch.
#include <cfenv>
#include <cmath>

#include "tests/suite.hpp"
#include "tests/support/traps.hpp"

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

RESPOOL_SUITE_ON_TARGETS(FloatState);

TEST_P(FloatState, NaNsInScratchDoNotTrap) {
  EXPECT_TRUE(
      keeps_promises(dense_case(AdaptiveMaxPool{{2, 1}}, noise(DataType::float32, {1, 1, 1, 3}))));
}

TEST_P(FloatState, AWindowOfPaddingAloneDoesNotTrap) {
  Case c =
      dense_case(MaxPool{.kernel_shape = {1}, .pads = {1, 0}}, noise(DataType::uint8, {1, 1, 1}));
  c.layouts.indices = dense(DataType::int64, c.layouts.output.shape);
  EXPECT_TRUE(keeps_promises(c));
}

TEST_P(FloatState, ARefusalDoesNotTrap) {
  const Resize op{.scales = {std::nanf("")}};
  const Layout row{DataType::float32, {4}};
  EXPECT_TRUE(runs_under_traps([&] {
    EXPECT_FALSE(output_shape(op, row.shape));
    EXPECT_FALSE(Plan::create(op, {row, row}, on_target()));
  }));
}

TEST_P(FloatState, RaisedFlagsStayRaised) {
  Case c = pooling_of_many_tiles(Channels::first);
  c.input.set(50'000, std::nan(""));
  const LpPool norms{.kernel_shape = {3, 3}, .pads = {1, 1, 1, 1}};
  for (const Operator& op : {c.op, Operator{norms}}) {
    c.op = op;
    const Result<Plan> plan = Plan::create(c.op, c.layouts, on_target());
    ASSERT_TRUE(plan);
    for (const int raised : {FE_INVALID, FE_UNDERFLOW, FE_ALL_EXCEPT}) {
      const Outcome outcome = Stage(c).run([&](const Buffers& buffers) {
        Status status;
        EXPECT_TRUE(runs_under_traps([&] { status = plan->run(buffers); }, raised));
        return status;
      });
      EXPECT_EQ(wrong_answer(c.answer(), outcome), "");
    }
  }
}

}  // namespace
}  // namespace respool::test
