// A resize's argmax and threshold, and its extrapolation values for each channel.
#include <cmath>

#include "tests/suite.hpp"

namespace respool::test {
namespace {

using enum DataType;
using Values = std::vector<double>;

constexpr double kNan = NAN;
constexpr double kInfinity = HUGE_VAL;

Case labels_case(const Resize& op, Tensor scores, DataType type,
                 Channels channels = Channels::first) {
  Case c = dense_case(op, std::move(scores), channels);
  c.layouts.output.type = type;
  return c;
}

Resize linear_argmax(const Dims& sizes) {
  return {.sizes = sizes, .mode = ResizeMode::linear, .channel_axis = 1, .argmax = true};
}

Resize linear_threshold(const Dims& sizes, double threshold) {
  return {.sizes = sizes, .mode = ResizeMode::linear, .threshold = threshold};
}

class Labels : public OnTarget {
 protected:
  // The values were worked out by hand, so they check the oracle too.
  static void expect(const Resize& op, const Tensor& input, DataType type, const Values& wanted) {
    for (const Channels channels : kBothLayouts) {
      const Case c = labels_case(op, input, type, channels);
      EXPECT_EQ(outcome_of(c).output.values(), wanted) << describe(c);
      EXPECT_TRUE(keeps_promises(c));
    }
  }
};

INSTANTIATE_TEST_SUITE_P(, Labels, testing::ValuesIn(kEveryTarget),
                         testing::PrintToStringParamName());

TEST_P(Labels, OfTwoClassesThatCross) {
  for (const DataType type : {float32, float64, float16, bfloat16, uint8, int8, int32}) {
    const Tensor scores(type, {1, 2, 2}, {1, 0, 0, 1});
    expect(linear_argmax({1, 2, 4}), scores, int64, {0, 0, 1, 1});
    expect(linear_threshold({1, 2, 4}, 0.5), scores, boolean, {1, 1, 0, 0, 0, 0, 1, 1});
  }
}

TEST_P(Labels, ComeFromScoresThatAreNeitherRoundedNorSaturated) {
  // The second class goes 0, 1/4, 3/4, 1, and bytes would round its 1/4 to the first's 0.
  const Tensor rising(uint8, {1, 2, 2}, {0, 0, 0, 1});
  expect(linear_argmax({1, 2, 4}), rising, uint8, {0, 1, 1, 1});
  expect(linear_threshold({1, 2, 4}, 0.2), rising, uint8, {0, 0, 0, 0, 0, 1, 1, 1});
  // A cubic overshoots at the top of a step.
  Resize cubic = linear_argmax({1, 2, 4});
  cubic.mode = ResizeMode::cubic;
  expect(cubic, {uint8, {1, 2, 2}, {255, 255, 0, 255}}, uint8, {0, 0, 0, 1});
}

TEST_P(Labels, TheFirstNaNWinsAndElseTheFirstOfEquals) {
  const std::vector<std::pair<Values, double>> pixels{
      {{1, 3, 3, 2}, 1},
      {{-0.0, 0, 0, -1}, 0},
      {{kInfinity, 0, kNan, kNan}, 2},
      {{kNan, kInfinity, kNan, 0}, 0},
      {{0, 1, 2, kNan}, 3},
      {{0, kInfinity, kInfinity, 0}, 1},
      {{-kInfinity, -kInfinity, -kInfinity, -kInfinity}, 0}};
  constexpr std::int64_t kRows = 5;
  constexpr std::int64_t kColumns = 67;
  for (const DataType type : {float32, float16, float64}) {
    for (const auto& [classes, winner] : pixels) {
      Values scores;
      for (const double score : classes) scores.insert(scores.end(), 2 * kColumns, score);
      expect(linear_argmax({1, 4, kRows, kColumns}), {type, {1, 4, 2, kColumns}, scores}, uint8,
             Values(kRows * kColumns, winner));
    }
  }
}

TEST_P(Labels, AThresholdIsNotExceededByItselfNorByNaN) {
  const Tensor scores(float32, {1, 1, 5}, {0.1F, kNan, kInfinity, -kInfinity, 0});
  const auto over = [](double limit) { return Resize{.sizes = {1, 1, 5}, .threshold = limit}; };
  expect(over(0.1F), scores, boolean, {0, 0, 1, 0, 0});
  // The nearest float32 to a tenth is a little more than that.
  expect(over(0.1), scores, boolean, {1, 0, 1, 0, 0});
  expect(over(1e300), scores, boolean, {0, 0, 1, 0, 0});
  expect(over(-1e300), scores, boolean, {1, 0, 1, 0, 1});
  expect(over(kInfinity), scores, boolean, {0, 0, 0, 0, 0});
  expect(over(-kInfinity), scores, boolean, {1, 0, 1, 0, 1});
}

TEST_P(Labels, OutsideACropAreTheExtrapolationValueInTheirOwnType) {
  const Tensor scores(int8, {1, 2, 2}, {1, 0, 0, 1});
  Resize op = linear_argmax({1, 2, 4});
  op.crop = {0, 0, -1, 1, 2, 5};
  op.extrapolation_value = 300;
  expect(op, scores, uint8, {255, 0, 0, 1, 1, 255});
  expect(op, scores, int32, {300, 0, 0, 1, 1, 300});
  op.argmax = false;
  op.threshold = 0.5;
  expect(op, scores, boolean, {1, 1, 1, 0, 0, 1, 1, 0, 0, 1, 1, 1});
}

TEST_P(Labels, FillTheirTypeToItsLastValue) {
  for (const auto& [type, classes] : {std::pair{int8, 128}, {uint8, 256}, {int16, 300}}) {
    Tensor scores(float32, {1, classes, 2, 9});
    for (std::int64_t i = 1; i <= 18; ++i) scores.set(scores.size() - i, 1);
    expect(linear_argmax({1, classes, 3, 35}), scores, type, Values(105, classes - 1));
  }
}

TEST_P(Labels, OfUsualLayersAndAVolume) {
  Resize volume = linear_argmax({105, 9, 14, 37});
  volume.channel_axis = 0;
  for (const Channels channels : kBothLayouts) {
    for (const DataType type : {float32, float16, int8}) {
      const Tensor scores = noise(type, {1, 21, 9, 17});
      EXPECT_TRUE(
          keeps_promises(labels_case(linear_argmax({1, 21, 65, 129}), scores, int64, channels)));
      EXPECT_TRUE(keeps_promises(
          labels_case(linear_threshold({1, 21, 36, 68}, 0), scores, boolean, channels)));
    }
    EXPECT_TRUE(
        keeps_promises(labels_case(volume, noise(float32, {105, 4, 6, 15}), uint8, channels)));
  }
}

TEST_P(Labels, EachChannelHasItsOwnExtrapolationValue) {
  const Values colour{10, 300, -5};
  const std::vector<float> scale{2};
  const Tensor pixel(uint8, {1, 3, 1}, {1, 2, 3});
  Resize op{.sizes = {1}, .axes = {2}, .crop = {-1, 1}, .extrapolation_values = colour};
  expect(op, pixel, uint8, {10, 1, 255, 2, 0, 3});
  op.channel_scale = scale;
  expect(op, pixel, float32, {20, 2, 510, 4, 0, 6});
}

TEST(LabelPlans, CopyTheExtrapolationValues) {
  Values lent{10, 20};
  const Case c =
      dense_case(Resize{.sizes = {1}, .axes = {2}, .crop = {1, 2}, .extrapolation_values = lent},
                 noise(uint8, {1, 2, 1}));
  const Plan plan = *Plan::create(c.op, c.layouts);
  lent = {0, 0};
  EXPECT_EQ(Stage(c).run_inline(plan).output.values(), (Values{10, 20}));
}

constexpr Layout kScores{float32, {1, 3, 4}};

void expect_refused(const char* cause, const Resize& op, const Layout& output,
                    const Layout& input = kScores, StatusCode code = StatusCode::invalid_argument) {
  EXPECT_TRUE(fails_with(Plan::create(op, {input, output}).status(), code, cause)) << describe(op);
}

TEST(LabelErrors, NameTheAttribute) {
  const std::vector<float> one{1};
  const auto refuses = [](const char* cause, const std::function<void(Resize&)>& spoil,
                          StatusCode code = StatusCode::invalid_argument) {
    Resize op = linear_argmax({1, 3, 8});
    spoil(op);
    expect_refused(cause, op, {int64, {1, 1, 8}}, kScores, code);
    EXPECT_TRUE(fails_with(output_shape(op, kScores.shape).status(), code, cause));
  };
  refuses("argmax and threshold", [](Resize& op) { op.threshold = 0; });
  refuses("channel_scale", [&](Resize& op) { op.channel_scale = one; });
  refuses("channel_bias", [&](Resize& op) { op.channel_bias = one; });
  refuses("channel_axis is not given", [](Resize& op) { op.channel_axis.reset(); });
  refuses("channel_axis is 3", [](Resize& op) { op.channel_axis = 3; });
  refuses("neither resized nor cropped", [](Resize& op) { op.channel_axis = -1; });
  refuses("neither resized nor cropped", [](Resize& op) { op.sizes[1] = 1; });
  refuses("neither resized nor cropped", [](Resize& op) { op.crop = {0, 1, 0, 1, 4, 8}; });
  refuses(
      "convention pytorch", [](Resize& op) { op.convention = Convention::pytorch; },
      StatusCode::unsupported);
  refuses("threshold is nan", [](Resize& op) { op = linear_threshold(op.sizes, kNan); });
}

TEST(LabelErrors, NameTheTensor) {
  const Resize argmax = linear_argmax({1, 3, 8});
  expect_refused("output shape", argmax, {int64, {1, 3, 8}});
  expect_refused("integer type", argmax, {float32, {1, 1, 8}});
  expect_refused("integer type", argmax, {boolean, {1, 1, 8}});
  expect_refused("holds 128", linear_argmax({1, 129, 8}), {int8, {1, 1, 8}},
                 {float32, {1, 129, 4}});
  expect_refused("holds 256", linear_argmax({1, 257, 8}), {uint8, {1, 1, 8}},
                 {float32, {1, 257, 4}});
  expect_refused("no classes", linear_argmax({1, 0, 8}), {int64, {1, 1, 8}}, {float32, {1, 0, 4}});
  expect_refused("input type", argmax, {int64, {1, 1, 8}}, {complex64, kScores.shape},
                 StatusCode::unsupported);
  expect_refused("bool or uint8", linear_threshold({1, 3, 8}, 0), {int8, {1, 3, 8}});
}

TEST(LabelErrors, ExtrapolationValuesMustFitTheChannels) {
  const Values three{1, 2, 3};
  const Layout output{float32, {1, 3, 8}};
  expect_refused("has 2 entries",
                 {.sizes = output.shape, .extrapolation_values = std::span(three).first(2)},
                 output);
  expect_refused("both given",
                 {.sizes = output.shape, .extrapolation_value = 1, .extrapolation_values = three},
                 output);
  expect_refused("channel_axis is not given",
                 {.sizes = {3, 8}, .axes = {1, 2}, .extrapolation_values = three}, output);
  Resize argmax = linear_argmax(output.shape);
  argmax.extrapolation_values = three;
  expect_refused("has 3 entries", argmax, {int64, {1, 1, 8}});
}

}  // namespace
}  // namespace respool::test
