// Calls that the fuzzer found to go wrong, each widened to its whole kind.
#include <cmath>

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

}  // namespace
}  // namespace respool::test
