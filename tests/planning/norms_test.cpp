// Ordinary data must not raise the flag that sends a tile of Lp pooling the slow way.
#include "dispatch/program/tile.hpp"
#include "dispatch/targets.hpp"
#include "tables/float_guard.hpp"
#include "tests/planning/planned.hpp"
#include "tests/suite.hpp"
#include "tests/support/generate.hpp"

namespace respool::test {
namespace {

using enum DataType;

bool kernels_underflow(const Case& c, Target target) {
  TargetChoice choice;
  EXPECT_TRUE(choose_target(target, choice));
  const Planned planned(c.op, c.layouts, choice.machine, target);
  const Program& program = *planned.programs();
  const GuardedBytes scratch(program.scratch_size);
  bool raised = false;
  Stage(c).run([&](const Buffers& buffers) {
    const FloatGuard guard;
    FloatGuard::take(FloatFlag::underflow);
    for (std::int64_t number = 0; number < program.tile_count; ++number) {
      Tile tile(program, buffers, scratch.bytes().data(), number);
      if (number == 0) tile.clear();
      for (const Call* call = program.calls; call != nullptr; call = call->next) call->run(tile);
    }
    raised = FloatGuard::take(FloatFlag::underflow);
    return Status{};
  });
  return raised;
}

Tensor after_a_relu(DataType type, const Dims& shape) {
  Tensor data = noise(type, shape);
  for (std::int64_t i = 0, n = data.size(); i < n; ++i) data.set(i, std::max(data.get(i), 0.0));
  return data;
}

RESPOOL_SUITE_ON_TARGETS(QuickNorms);

TEST_P(QuickNorms, TakeTheEmptyWindowsAfterARelu) {
  if (!FloatGuard::reports(FloatFlag::underflow)) GTEST_SKIP() << "this machine keeps no flags";
  for (const DataType type : {float16, bfloat16, float32, float64}) {
    for (const Channels channels : kBothLayouts) {
      for (const double p : {0.5, 1.5, 2.0, 3.0}) {
        Case c = dense_case(LpPool{.kernel_shape = {2, 2}, .strides = {2, 2}, .p = p},
                            after_a_relu(type, {1, 20, 30, 30}), channels);
        EXPECT_FALSE(kernels_underflow(c, target())) << describe(c);
        if (type != float32 || p < 2) continue;
        c.input.set(0, 1e30);
        EXPECT_TRUE(kernels_underflow(c, target())) << describe(c);
      }
    }
  }
}

// Spare lanes hold what earlier tiles left in scratch, which must be as harmless.
TEST_P(QuickNorms, TakeOrdinaryDataInAnyLayout) {
  for (std::int64_t index = 0; index < repetitions(300); ++index) {
    Case c = generate(Family::lp, index);
    if (oracle::count(c.layouts.output.shape) == 0) continue;
    if (auto* op = std::get_if<LpPool>(&c.op)) op->p = 2;
    if (auto* op = std::get_if<GlobalLpPool>(&c.op)) op->p = 2;
    c.input = after_a_relu(c.input.type, c.input.shape);
    EXPECT_FALSE(kernels_underflow(c, target())) << describe(c);
  }
}

}  // namespace
}  // namespace respool::test
