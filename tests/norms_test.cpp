// A norm that its type can hold is accurate, though its powers overflow or underflow.
#include <cmath>

#include "tests/suite.hpp"

namespace respool::test {
namespace {

using enum DataType;

class Norms : public OnTarget {
 protected:
  // By a window and globally.
  static void expect_norm(DataType type, double p, const std::vector<double>& values, double norm) {
    const double tolerance = type == float64 ? 1e-12 : type == float32 ? 1e-5 : 0x1p-7;
    const std::int64_t n = std::ssize(values);
    for (const Operator& op :
         {Operator{LpPool{.kernel_shape = {n}, .p = p}}, Operator{GlobalLpPool{p}}}) {
      const Case c = dense_case(op, Tensor(type, {1, 1, n}, values));
      EXPECT_NEAR(outcome_of(c).output.get(0) / norm, 1, tolerance) << describe(c);
      EXPECT_TRUE(keeps_promises(c));
    }
  }
};

INSTANTIATE_TEST_SUITE_P(, Norms, testing::ValuesIn(kEveryTarget),
                         testing::PrintToStringParamName());

TEST_P(Norms, OfHugeAndTinyElements) {
  for (const double scale : {1e30, 1e-21, 1e-30}) {
    expect_norm(float32, 2, {3 * scale, -4 * scale}, 5 * scale);
    expect_norm(bfloat16, 2, {3 * scale, -4 * scale}, 5 * scale);
  }
  for (const double scale : {1e300, 1e-160, 1e-300}) {
    expect_norm(float64, 2, {3 * scale, -4 * scale}, 5 * scale);
    expect_norm(float64, 3, {3 * scale, 4 * scale, -5 * scale}, 6 * scale);
  }
}

TEST_P(Norms, UnderALargeP) {
  expect_norm(float32, 16, {300, 300}, 313.282135);
  expect_norm(float32, 16, {0.001, 0.001}, 0.00104427378);
  for (const DataType type : {float16, bfloat16, float32, float64}) {
    for (const double p : {16.0, 1000.0, 1e300}) {
      for (const double x : {0.125, 1.0, 3072.0})
        expect_norm(type, p, {x, -x}, x * std::exp2(1 / p));
    }
  }
}

TEST_P(Norms, UnderATinyP) {
  for (const DataType type : {float16, bfloat16, float32, float64}) {
    for (const double p : {1e-3, 1e-12, 5e-324}) expect_norm(type, p, {0, -3, 0}, 3);
  }
  expect_norm(float32, 1.0 / 200, {0x1p-100, 0x1p-100}, 0x1p100);
  expect_norm(float64, 1.0 / 1500, {0x1p-1000, 0x1p-1000}, 0x1p500);
  // Their quotient underflows, but their powers are 2 and 1/2.
  expect_norm(float64, 1.0 / 600, {0x1p600, 0x1p-600}, std::pow(2.5, 600));
}

TEST_P(Norms, OfALongWindow) {
  expect_norm(float32, 2, std::vector(250'000, 1e-22), 5e-20);
  expect_norm(float32, 2, std::vector(250'000, 1e18), 5e20);
}

// The one extreme element sends its own tile the slow way, and no other output may show that.
TEST_P(Norms, DoNotDependOnTheRestOfTheirTile) {
  for (const Channels channels : kBothLayouts) {
    for (const double p : {2.0, 3.0}) {
      Case c = dense_case(LpPool{.kernel_shape = {2, 2}, .strides = {2, 2}, .p = p},
                          noise(float32, {1, 20, 70, 70}), channels);
      for (std::int64_t i = 0; i < c.input.size(); ++i)
        c.input.set(i, std::max(c.input.get(i), 0.0));
      Outcome expected = outcome_of(c);
      c.input.set(0, 0x1p100);
      expected.output.set(0, 0x1p100);
      EXPECT_EQ(different_bits(outcome_of(c), expected), "");
    }
  }
}

}  // namespace
}  // namespace respool::test
