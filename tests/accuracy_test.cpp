// Roundings and long sums, which random data seldom pins down.
#include <cmath>
#include <cstring>

#include "tests/suite.hpp"

namespace respool::test {
namespace {

using enum DataType;

RESPOOL_SUITE_ON_TARGETS(Accuracy);

constexpr std::int64_t kPatterns = 65536;

Tensor every_value(DataType type) {
  Tensor all(type, {1, 256, 256});
  for (std::int64_t bits = 0; bits < kPatterns; ++bits) std::memcpy(all.at(bits), &bits, 2);
  return all;
}

// With no slack, only the real value rounded to nearest even is right.
oracle::Answer exactly(const Case& c) {
  oracle::Answer answer = c.answer();
  answer.slack = 0;
  return answer;
}

Case conversion(const Tensor& input, DataType to, Channels channels) {
  Case c = dense_case(Resize{.sizes = input.shape, .mode = ResizeMode::linear}, input, channels);
  c.layouts.output.type = to;
  return c;
}

// Each value, the tie between it and the next, and the float32 on either side of that tie.
Tensor rounding_probes(DataType type) {
  const std::vector<double> all = every_value(type).values();
  std::vector<double> probes;
  for (std::int64_t i = 0; i < kPatterns; ++i) {
    const bool largest = std::abs(all[i]) == oracle::highest(type);
    const double next = largest ? 2 * all[i] - all[i - 1] : all[(i + 1) % kPatterns];
    const auto tie = static_cast<float>((all[i] + next) / 2);
    probes.insert(probes.end(), {all[i], std::nextafter(tie, 0.0F), tie,
                                 std::nextafter(tie, std::copysign(INFINITY, tie))});
  }
  return {float32, {1, 256, 1024}, probes};
}

// Each value beside the next, where their sum is a normal float32: every mean is a tie.
Tensor neighbours(DataType type) {
  const std::vector<double> all = every_value(type).values();
  std::vector<double> pairs;
  for (std::int64_t i = 0; i < kPatterns; ++i) {
    const bool normal = std::abs(all[i]) > 0x1p-110 && std::abs(all[i]) < 0x1p126;
    pairs.insert(pairs.end(), {normal ? all[i] : 0, normal ? all[i + 1] : 0});
  }
  return {type, {1, 256, 512}, pairs};
}

Tensor constant(DataType type, const Dims& shape, double value) {
  return {type, shape, std::vector<double>(oracle::count(shape), value)};
}

TEST_P(Accuracy, EverySixteenBitFloatWidensExactly) {
  for (const DataType type : {float16, bfloat16}) {
    for (const Channels channels : kBothLayouts) {
      const Case c = conversion(every_value(type), float32, channels);
      EXPECT_EQ(wrong_answer(exactly(c), outcome_of(c)), "") << describe(c);
    }
  }
}

TEST_P(Accuracy, NarrowingRoundsToNearestEven) {
  for (const DataType type : {float16, bfloat16}) {
    const Case c = conversion(rounding_probes(type), type, Channels::first);
    EXPECT_EQ(wrong_answer(exactly(c), outcome_of(c)), "") << describe(c);
  }
}

TEST_P(Accuracy, EverySixteenBitFloatSurvivesMaxPooling) {
  for (const DataType type : {float16, bfloat16}) {
    for (const Channels channels : kBothLayouts) {
      const MaxPool op{.kernel_shape = {2}, .pads = {1, 1}};
      EXPECT_TRUE(keeps_promises(dense_case(op, every_value(type), channels)));
    }
  }
}

TEST_P(Accuracy, SixteenBitMeansRoundOnceToEven) {
  const Operator average = AveragePool{.kernel_shape = {2}, .strides = {2}};
  const Operator halve = Resize{.sizes = {1, 256, 256}, .mode = ResizeMode::linear};
  for (const DataType type : {float16, bfloat16}) {
    const Tensor input = neighbours(type);
    for (const Channels channels : kBothLayouts) {
      for (const Operator& op : {average, halve}) {
        const Case c = dense_case(op, input, channels);
        EXPECT_EQ(wrong_answer(exactly(c), outcome_of(c)), "") << describe(c);
      }
    }
  }
}

TEST_P(Accuracy, WideIntegersRoundHalfToEven) {
  const Resize halve{.sizes = {4}, .mode = ResizeMode::linear};
  for (const DataType type : {uint32, int32, uint64, int64}) {
    const Tensor input(type, {8}, {0, 1, 1, 2, 2000000000, 2000000001, 2000000001, 2000000002});
    EXPECT_EQ(outcome_of(dense_case(halve, input)).output.values(),
              (std::vector<double>{0, 2, 2000000000, 2000000002}))
        << name(type);
  }
}

// Every sum that a window can have, for divisors whose reciprocal is not a float.
TEST_P(Accuracy, IntegerAveragesAreExactForEverySum) {
  for (const std::int64_t kernel : {3, 6, 7, 9, 10, 14}) {
    Tensor input(uint8, {1, 255, kernel * kernel});
    for (std::int64_t i = 0; i < 255 * kernel * kernel; ++i) {
      const std::int64_t sum = i / kernel;
      const std::int64_t share = (sum + i % kernel) / kernel;
      input.set(i, static_cast<double>(share));
    }
    const AveragePool op{.kernel_shape = {kernel}, .strides = {kernel}};
    for (const Channels channels : kBothLayouts) {
      EXPECT_TRUE(keeps_promises(dense_case(op, input, channels)));
    }
  }
}

TEST_P(Accuracy, GlobalAverageOfAConstantPlane) {
  const Tensor input = constant(float32, {1, 3, 512, 512}, 0.1);
  for (const Channels channels : kBothLayouts) {
    const Outcome outcome = outcome_of(dense_case(GlobalAveragePool{}, input, channels));
    ASSERT_TRUE(outcome.status) << outcome.status.message();
    for (const double mean : outcome.output.values()) EXPECT_NEAR(mean, 0.1, 1e-6);
  }
}

TEST_P(Accuracy, LongSumsDoNotDrift) {
  const std::vector<Operator> ops{
      GlobalAveragePool{},
      GlobalLpPool{1},
      GlobalLpPool{2},
      AveragePool{.kernel_shape = {5000}, .strides = {499}},
      AdaptiveAveragePool{{2}},
      Resize{.sizes = {2}, .axes = {2}, .mode = ResizeMode::linear, .antialias = true},
      Resize{.sizes = {2}, .axes = {2}, .mode = ResizeMode::cubic, .antialias = true}};
  for (const Tensor& input :
       {constant(float32, {1, 1, 50000}, 0.1), constant(float32, {1, 17, 6000}, 0.1)}) {
    for (const Operator& op : ops) {
      for (const Channels channels : kBothLayouts) {
        EXPECT_TRUE(keeps_promises(dense_case(op, input, channels)));
      }
    }
  }
}

// These sums pass 2^16, where short accumulators wrap, and 2^24, where float32 stops counting.
TEST_P(Accuracy, LongIntegerSumsStayExact) {
  for (const std::int64_t side : {18, 300}) {
    Tensor input(uint8, {1, 2, side, side});
    for (std::int64_t i = 0, n = input.size(); i < n; ++i) input.set(i, i % 2 == 0 ? 255 : 254);
    input.set(0, 254);
    input.set(side * side + 1, 255);
    for (const Channels channels : kBothLayouts) {
      EXPECT_EQ(outcome_of(dense_case(GlobalAveragePool{}, input, channels)).output.values(),
                (std::vector<double>{254, 255}));
    }
  }
}

TEST_P(Accuracy, ExtrapolationSaturatesToTheType) {
  for (const DataType type : {uint8, int8, int16, uint32, int64, uint64}) {
    for (const double value : {-1e30, 1e30, -HUGE_VAL, HUGE_VAL}) {
      for (const ResizeMode mode : {ResizeMode::nearest, ResizeMode::linear}) {
        const Resize op{.sizes = {5},
                        .mode = mode,
                        .coordinate_transformation_mode = CoordinateMode::tf_crop_and_resize,
                        .roi = {-0.5F, 1.5F},
                        .extrapolation_value = value};
        const Case c = dense_case(op, Tensor(type, {3}, {1, 2, 3}));
        EXPECT_EQ(wrong_answer(exactly(c), outcome_of(c)), "") << describe(c);
      }
    }
  }
}

}  // namespace
}  // namespace respool::test
