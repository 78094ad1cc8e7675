// Roundings and long sums, which random data seldom pins down.
#include <cmath>
#include <cstring>

#include "tests/suite.hpp"
#include "tests/support/generate.hpp"
#include "tests/support/random.hpp"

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

// Samples near the top of the range round worst in float32. Some of these filters are short enough
// for it and some need float64. At a whole ratio, some of their weights are zero.
TEST_P(Accuracy, LongFiltersOverSixteenBitsStayWithinALevel) {
  Random random(1);
  for (const DataType type : {uint16, int16}) {
    Tensor input(type, {1, 1, 105, 165});
    for (std::int64_t i = 0, n = input.size(); i < n; ++i) {
      const auto below = static_cast<double>(random.between(0, random.one_in(20) ? 65535 : 300));
      input.set(i, oracle::highest(type) - below);
    }
    using enum ResizeMode;
    for (const ResizeMode mode : {linear, cubic, lanczos, area}) {
      for (const Dims& sizes : {Dims{35, 55}, Dims{22, 19}, Dims{9, 13}, Dims{3, 5}}) {
        const Resize op{.sizes = sizes, .axes = {2, 3}, .mode = mode, .antialias = mode != area};
        EXPECT_TRUE(keeps_promises(dense_case(op, input)));
      }
    }
  }
}

// So long a filter takes its rows in bands, and the last of those may be narrower than a vector.
TEST_P(Accuracy, ThumbnailsOfBytesKeepThePromises) {
  Random random(1);
  for (const std::int64_t width : {513, 810}) {
    const Tensor input = random_data(random, Family::linear, uint8, {1, 1, 1400, width});
    const Resize op{.sizes = {3}, .axes = {2}, .mode = ResizeMode::cubic, .antialias = true};
    EXPECT_TRUE(keeps_promises(dense_case(op, input)));
  }
}

// The sources of neighbouring outputs nearly fill, or overflow, what a kernel holds of a strip.
TEST_P(Accuracy, StrongShrinksOfRowsGivePyTorchsBytes) {
  Random random(1);
  const Tensor input = random_data(random, Family::linear, uint8, {1, 3, 17, 1500});
  for (const bool antialias : {false, true}) {
    for (const std::int64_t width : {5, 6, 7, 13, 18, 19, 20, 21, 41}) {
      const Resize op{.sizes = {17, width},
                      .axes = {2, 3},
                      .mode = ResizeMode::linear,
                      .antialias = antialias,
                      .convention = Convention::pytorch};
      EXPECT_TRUE(keeps_promises(dense_case(op, input, Channels::last)));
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

// Samples of two neighbouring levels put every mean on or near a tie. The windows lie on both sides
// of each count of terms at which the sums take wider lanes.
TEST_P(Accuracy, MeansOf16BitIntegersRoundExactlyAtTheEndsOfTheirRange) {
  Random random(1);
  for (const Dims& kernel : {Dims{2, 2},
                             {3, 3},
                             {5, 5},
                             {7, 7},
                             {15, 17},
                             {16, 16},
                             {128, 256},
                             {182, 182},
                             {300, 5},
                             {260, 130}}) {
    const bool is_small = kernel[0] < 100;
    const std::int64_t pad = is_small ? kernel[0] / 2 : 0;
    const std::int64_t spare = is_small ? 20 : 3;
    const std::int64_t plane = (kernel[0] + spare) * (kernel[1] + spare);
    for (const DataType type : {uint16, int16}) {
      const std::int64_t count = is_small ? 17 : 2;
      Tensor input(type, {1, count, kernel[0] + spare, kernel[1] + spare});
      for (std::int64_t i = 0; i < count * plane; ++i) {
        const std::int64_t channel = i / plane;
        const std::int64_t pair = channel / 2;
        const auto inwards = static_cast<double>(pair * 1001 + random.between(0, 1));
        input.set(
            i, channel % 2 == 0 ? oracle::highest(type) - inwards : oracle::lowest(type) + inwards);
      }
      for (const Channels channels : kBothLayouts) {
        const AveragePool op{.kernel_shape = kernel, .pads = {pad, pad, pad, pad}};
        EXPECT_TRUE(keeps_promises(dense_case(op, input, channels)));
        EXPECT_TRUE(keeps_promises(dense_case(GlobalAveragePool{}, input, channels)));
      }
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
