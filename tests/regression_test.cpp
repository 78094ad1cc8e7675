// Calls that once went wrong, each widened to its whole kind.
#include <array>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

#include "tests/suite.hpp"

namespace respool::test {
namespace {

using enum DataType;

RESPOOL_SUITE_ON_TARGETS(Regressions);

// A partial vector must not be moved through a typed pointer. UndefinedBehaviorSanitizer sees it.
TEST_P(Regressions, MisalignedTails) {
  for (const DataType type : {float32, float16, bfloat16}) {
    for (const std::int64_t width : {1, 2, 3, 7, 17, 35}) {
      for (const Operator& op :
           {Operator(Resize{.sizes = {1, 3, width}}), Operator(MaxPool{.kernel_shape = {3}}),
            Operator(Resize{.sizes = {1, 3, width}, .mode = ResizeMode::linear}),
            Operator(AveragePool{.kernel_shape = {3}})}) {
        for (const Channels channels : kBothLayouts) {
          Case c = dense_case(op, noise(type, {1, 3, width + 2}), channels);
          c.placement.gap = 1;
          EXPECT_TRUE(keeps_promises(c));
        }
      }
    }
  }
}

TEST_P(Regressions, ExtrapolationSaturatesToAFloatType) {
  for (const DataType type : {float16, bfloat16, float32}) {
    for (const double value : {-1e39, 1e300, -HUGE_VAL}) {
      for (const ResizeMode mode : {ResizeMode::nearest, ResizeMode::linear}) {
        const Resize op{.sizes = {1},
                        .mode = mode,
                        .coordinate_transformation_mode = CoordinateMode::tf_crop_and_resize,
                        .roi = {2, 3},
                        .extrapolation_value = value};
        EXPECT_TRUE(keeps_promises(dense_case(op, noise(type, {3}))));
      }
    }
  }
}

TEST_P(Regressions, AnExtrapolatedNaNKeepsItsSignAndLeadingBits) {
  const auto nan = std::bit_cast<double>(0xFFFA'C000'0000'0001);
  const Resize op{.sizes = {1}, .extrapolation_value = nan, .crop = {-1, 0}};
  for (const auto& [type, bits] : {std::pair{float16, 0xFEB0}, {bfloat16, 0xFFD6}}) {
    const Case c = dense_case(op, noise(type, {1}));
    EXPECT_TRUE(keeps_promises(c));
    const Tensor output = outcome_of(c).output;
    EXPECT_EQ(std::to_integer<int>(output.bytes[1]) << 8 | std::to_integer<int>(output.bytes[0]),
              bits);
  }
}

// Channels as far apart as the output's rows are long must not pass for one dense row.
TEST_P(Regressions, InputRowsOverlapByHalf) {
  std::array<float, 56> x{};
  std::iota(x.begin(), x.end(), 0.0F);
  std::array<float, 16> y{};
  const Status status = run(MaxPool{.kernel_shape = {2, 2}, .strides = {2, 2}},
                            {x.data(), {float32, {1, 2, 2, 16}, {0, 8, 32, 1}}},
                            {y.data(), {float32, {1, 2, 1, 8}}}, {.target = GetParam()});
  ASSERT_TRUE(status) << status.message();
  for (int c = 0; c < 2; ++c) {
    for (int j = 0; j < 8; ++j) EXPECT_EQ(y[8 * c + j], x[8 * c + 32 + 2 * j + 1]);
  }
}

}  // namespace
}  // namespace respool::test
