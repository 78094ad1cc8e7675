// MaxUnpool where the windows tile the output, which is when it takes vector kernels.
#include "tests/suite.hpp"
#include "tests/support/generate.hpp"
#include "tests/support/stage.hpp"

namespace respool::test {
namespace {

using enum DataType;

RESPOOL_SUITE_ON_TARGETS(Unpooling);

// Each index names a random place in its own window, counted over `indexed`.
std::vector<std::int64_t> indices_in_windows(Random& r, const Dims& shape, const Dims& window,
                                             const Dims& indexed) {
  std::vector<std::int64_t> indices(oracle::count(shape));
  for (std::int64_t i = 0; i < std::ssize(indices); ++i) {
    std::int64_t rest = i;
    std::int64_t step = 1;
    for (std::size_t axis = shape.size(); axis-- > 0;) {
      const std::int64_t length = axis < 2 ? 1 : window[axis - 2];
      indices[i] += (rest % shape[axis] * length + r.between(0, length - 1)) * step;
      rest /= shape[axis];
      step *= indexed[axis];
    }
  }
  return indices;
}

// The output is longer than the windows cover, by `margin` on each spatial axis.
Case tiled_case(Random& r, DataType type, const Dims& shape, const Dims& window, Channels channels,
                std::int64_t margin = 0, Convention convention = Convention::frameworks) {
  MaxUnpool op{.kernel_shape = window, .strides = window, .convention = convention};
  const Dims covered = oracle::shape_of(op, shape);
  op.output_shape = covered;
  for (std::size_t axis = 2; axis < shape.size(); ++axis) op.output_shape[axis] += margin;
  Case c = dense_case(op, noise(type, shape), channels);
  c.layouts.indices = dense(int64, shape, channels);
  c.input_indices = indices_in_windows(r, shape, window,
                                       convention == Convention::onnx ? covered : op.output_shape);
  return c;
}

TEST_P(Unpooling, BothLayoutsUseVectors) {
  Random r(1);
  for (const DataType type : {float32, int32, float16, bfloat16, uint8, boolean}) {
    for (const Channels channels : kBothLayouts) {
      for (const std::int64_t length : {8, 19}) {
        const Case c = tiled_case(r, type, {2, length, 3, length}, {2, 2}, channels);
        EXPECT_EQ(Plan::create(c.op, c.layouts, on_target())->vectorized(),
                  target() != Target::scalar)
            << describe(c);
        EXPECT_TRUE(keeps_promises(c));
      }
    }
  }
}

TEST_P(Unpooling, RandomWindowsMarginsAndStrides) {
  for (std::int64_t seed = 0; seed < repetitions(300); ++seed) {
    Random r(seed);
    const Channels channels = r.up_to(Channels::last);
    Dims shape{r.between(1, 2), r.between(1, channels == Channels::last ? 40 : 3)};
    Dims window;
    for (std::int64_t axes = r.between(1, 3); axes-- > 0;) {
      shape.push_back(r.between(1, axes == 0 && channels == Channels::first ? 40 : 4));
      window.push_back(r.pick({1, 2, 2, 2, 3, 4}));
    }
    Case c = tiled_case(r, r.pick({float32, float16, int8, float64}), shape, window, channels,
                        r.between(0, 1), r.up_to(Convention::onnx));
    if (r.one_in(3)) add_random_strides(r, c.layouts, false);
    // An input that shares addresses would need equal values there.
    if (std::ranges::count(c.layouts.input.strides, 0) > 0) continue;
    c.placement = {.at_end = r.one_in(2), .gap = r.pick({0U, 0U, 1U})};
    ASSERT_TRUE(keeps_promises(c, "seed " + std::to_string(seed)));
  }
}

TEST_P(Unpooling, AnIndexMayLeaveItsWindow) {
  Random r(2);
  for (const Channels channels : kBothLayouts) {
    const Case tiled = tiled_case(r, float32, {1, 17, 2, 17}, {2, 2}, channels, 1);
    const std::int64_t width = tiled.layouts.output.shape[3];
    // The corner of a window is at 2 * width + 32 of the second plane.
    const std::int64_t corner = 5 * width + 2 * width + 32;
    for (const std::int64_t step : {-width, width - 1, width + 2, 2 * width, 5 * width}) {
      Case c = tiled;
      c.input_indices[2 * 2 * 17 - 1] = corner + step;
      EXPECT_TRUE(keeps_promises(c, "step " + std::to_string(step)));
    }
  }
}

TEST_P(Unpooling, AnIndexOutOfRangeWritesNothing) {
  Random r(3);
  for (const Channels channels : kBothLayouts) {
    const Case tiled = tiled_case(r, float32, {2, 17, 2, 17}, {2, 2}, channels, 1);
    const Plan plan = *Plan::create(tiled.op, tiled.layouts, on_target());
    // The last two leave the low half of the index as it was.
    for (const std::int64_t change : Dims{1 << 20, -(1 << 20), 1LL << 32, INT64_MIN}) {
      Case c = tiled;
      c.input_indices.back() += change;
      const Outcome outcome = Stage(c).run_inline(plan);
      EXPECT_TRUE(fails_with(outcome.status, StatusCode::invalid_argument, "indices"));
      EXPECT_FALSE(outcome.stray_write);
    }
  }
}

}  // namespace
}  // namespace respool::test
