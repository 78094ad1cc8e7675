// Nearest indices for every pair of lengths up to 128, against integer arithmetic alone.
#include <cmath>

#include "tests/suite.hpp"
#include "tests/support/sweep.hpp"

namespace respool::test {
namespace {

RESPOOL_SUITE_ON_TARGETS(Nearest);

TEST_P(Nearest, EveryPairOfLengthsInEveryMode) {
  for (int coordinate = 0; coordinate <= 6; ++coordinate) {
    for (int rounding = 0; rounding <= 4; ++rounding) {
      const Resize op{.coordinate_transformation_mode = static_cast<CoordinateMode>(coordinate),
                      .nearest_mode = static_cast<NearestMode>(rounding)};
      EXPECT_EQ(sweep_nearest(op, DataType::float32, target()), "");
    }
  }
}

TEST_P(Nearest, EveryPairOfLengthsInEveryElementSize) {
  for (const DataType type :
       {DataType::uint8, DataType::uint16, DataType::float64, DataType::complex128}) {
    EXPECT_EQ(sweep_nearest({}, type, target()), "");
  }
}

// A neighbour that carried even a weight of zero would spread its NaN.
TEST_P(Nearest, EveryCurveCopiesTheInputsThatItsOutputsFallOn) {
  Tensor input(DataType::float32, {9});
  for (int i = 0; i < 9; ++i) input.set(i, i % 3 == 1 ? i : std::nan(""));
  for (const ResizeMode mode : {ResizeMode::linear, ResizeMode::cubic, ResizeMode::lanczos}) {
    EXPECT_EQ(outcome_of(dense_case(Resize{.sizes = {3}, .mode = mode}, input)).output.values(),
              (std::vector<double>{1, 4, 7}));
  }
}

TEST_P(Nearest, TwentyToSixKeepsBothTies) {
  Tensor input(DataType::float32, {20});
  for (int i = 0; i < 20; ++i) input.set(i, i);
  const Resize op{.sizes = {6}, .nearest_mode = NearestMode::round_prefer_ceil};
  EXPECT_EQ(outcome_of(dense_case(op, input)).output.values(),
            (std::vector<double>{1, 5, 8, 11, 15, 18}));
}

}  // namespace
}  // namespace respool::test
