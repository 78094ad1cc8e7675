// ResizeYuv: known colours, where chroma lies, the formats of decoders, and refusals.
#include "tests/support/frames.hpp"

#include <cmath>

#include "tests/suite.hpp"
#include "tests/support/c_call.hpp"

namespace respool::test {
namespace {

using enum DataType;
using enum YuvMatrix;
using enum YuvRange;
using Values = std::vector<double>;

Case frame_of(const ResizeYuv& op, const Tensor& y, const Tensor& u, const Tensor& v,
              DataType type = float32) {
  return {.op = op,
          .layouts = {.input = {y.type, y.shape},
                      .output = {type, oracle::shape_of(op, y.shape)},
                      .u = Layout{u.type, u.shape},
                      .v = Layout{v.type, v.shape}},
          .input = y,
          .u = u,
          .v = v};
}

Case pixel_of(const ResizeYuv& op, DataType type, double y, double u, double v) {
  return frame_of(op, {type, {1, 1}, {y}}, {type, {1, 1}, {u}}, {type, {1, 1}, {v}});
}

Case with_noise(Case c) {
  Random random(1);
  fill_frame(random, c);
  return c;
}

class Frames : public OnTarget {
 protected:
  // Holds the oracle to values that were worked out by hand, and the library to the oracle.
  static void expect(const Case& c, const Values& wanted, std::size_t first = 0) {
    const Values real = c.answer().values;
    ASSERT_EQ(real.size(), first + wanted.size());
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      EXPECT_NEAR(real[first + i], wanted[i], 0.05) << i << "\n" << describe(c);
    }
    EXPECT_TRUE(keeps_promises(c));
  }
};

INSTANTIATE_TEST_SUITE_P(, Frames, testing::ValuesIn(kEveryTarget),
                         testing::PrintToStringParamName());

TEST_P(Frames, HaveTheColoursOfTheirMatrix) {
  expect(pixel_of({bt601, limited}, uint8, 81, 90, 240), {254.4, 0, 0});
  expect(pixel_of({bt709, limited}, uint8, 81, 90, 240), {255, 24.1, 0});
  // JPEG's coefficients: 1.402; 0.344136 and 0.714136; 1.772.
  expect(pixel_of({bt601, full}, uint8, 100, 138, 108), {71.96, 110.84, 117.72});
  // BT.2020's: 1.4746; 0.16455 and 0.57135; 1.8814.
  expect(pixel_of({bt2020, full}, uint8, 100, 178, 28), {0, 148.91, 194.07});
  expect(pixel_of({bt2020, full}, uint8, 100, 128, 228), {247.46, 42.87, 100});
}

TEST_P(Frames, HaveBlackAndWhiteWhereTheirRangeAndBitsPutThem) {
  const Values black(3, 0);
  const Values white(3, 255);
  expect(pixel_of({bt709, limited}, uint8, 16, 128, 128), black);
  expect(pixel_of({bt709, limited}, uint8, 235, 128, 128), white);
  expect(pixel_of({.matrix = bt709, .range = limited, .bits = 10}, uint16, 502, 512, 512),
         Values(3, 127.5));
  expect(pixel_of({bt709, limited}, uint16, 502 << 6, 512 << 6, 512 << 6), Values(3, 127.5));
  expect(pixel_of({.matrix = bt709, .range = full, .bits = 10}, uint16, 341, 512, 512),
         Values(3, 85));
  expect(pixel_of({bt709, full}, uint16, 65535, 32768, 32768), white);
}

// U rises by 40 from its first sample to its second, and blue by 1.772 times that.
TEST_P(Frames, FindChromaWhereItLies) {
  const auto blue = [](const Dims& luma, const Dims& chroma, ChromaLocation location,
                       Values shares) {
    const ResizeYuv op{
        .matrix = bt601, .range = full, .mode = ResizeMode::linear, .chroma_location = location};
    for (double& share : shares) share *= 40 * 1.772;
    expect(frame_of(op, {uint8, luma}, {uint8, chroma, {128, 168}}, {uint8, chroma, {128, 128}}),
           shares, 2 * shares.size());
  };
  blue({1, 4}, {1, 2}, ChromaLocation::left, {0, 0.5, 1, 1});
  blue({1, 3}, {1, 2}, ChromaLocation::left, {0, 0.5, 1});
  blue({1, 4}, {1, 2}, ChromaLocation::center, {0, 0.25, 0.75, 1});
  blue({1, 3}, {1, 2}, ChromaLocation::center, {0, 0.25, 0.75});
  blue({4, 1}, {2, 1}, ChromaLocation::left, {0, 0.25, 0.75, 1});
}

TEST_P(Frames, AreClampedOnceAndThenScaledLikeTheirPadding) {
  const Values colour{10, 300, -5};
  const std::vector<float> scale{1, 2, 3};
  const std::vector<float> bias{0.5F};
  // Luma's mean is mid-grey, which it would not be if 0 were first clamped to black.
  const ResizeYuv op{.matrix = bt601,
                     .range = limited,
                     .sizes = {1, 1},
                     .mode = ResizeMode::area,
                     .crop = {0, -1, 1, 1},
                     .extrapolation_values = colour,
                     .channel_scale = scale,
                     .channel_bias = bias};
  const Tensor neutral(uint8, {1, 1}, {128});
  expect(frame_of(op, {uint8, {1, 2}, {0, 251}}, neutral, neutral),
         {10.5, 128, 510.5, 255.5, 0.5, 383});
}

ResizeYuv letterbox() {
  return {.matrix = bt709,
          .range = limited,
          .sizes = {101, 179},
          .mode = ResizeMode::linear,
          .crop = {-3, 0, 104, 181},
          .extrapolation_value = 114};
}

TEST_P(Frames, OfEveryFormatSpanSeveralTiles) {
  for (std::size_t i = 0; i < kFrameFormats.size(); ++i) {
    const Case c = with_noise(frame_case(letterbox(), kFrameFormats[i], {271, 481},
                                         i < 4 ? float32 : uint8, kPixelOrders[i % 4]));
    const std::string plan = Plan::create(c.op, c.layouts, on_target())->description();
    EXPECT_EQ(plan.find(" 1 tiles"), std::string::npos) << plan;
    EXPECT_TRUE(keeps_promises(c));
  }
}

TEST_P(Frames, NeedNoOtherPlanWhereverUAndVLie) {
  for (const FrameFormat format : {FrameFormat::nv12, FrameFormat::p010}) {
    Case c = with_noise(frame_case(letterbox(), format, {135, 241}, float32));
    const Plan plan = *Plan::create(c.op, c.layouts, on_target());
    const Outcome nv12 = Stage(c).run_inline(plan);
    EXPECT_EQ(wrong_answer(c.answer(), nv12), "");
    // NV21, buffers of their own, and the two halves of one buffer.
    for (const std::int64_t distance : {-1, 0, 68 * 242}) {
      c.v_after_u = distance;
      EXPECT_EQ(different_bits(Stage(c).run_shuffled(plan), nv12), "") << distance;
    }
  }
}

TEST_P(Frames, MayHoldAllThreePlanesInOneBuffer) {
  const Case c = with_noise(frame_case(letterbox(), FrameFormat::yuyv, {7, 90}, uint8));
  Tensor packed(uint8, {7, 45, 4});
  for (std::int64_t i = 0; i < c.u.size(); ++i) {
    packed.set(4 * i, c.input.get(2 * i));
    packed.set(4 * i + 1, c.u.get(i));
    packed.set(4 * i + 2, c.input.get(2 * i + 1));
    packed.set(4 * i + 3, c.v.get(i));
  }
  GuardedTensor memory({uint8, packed.shape});
  memory.store(packed.bytes.data());
  const Plan plan = *Plan::create(c.op, c.layouts, on_target());
  const Outcome outcome = Stage(c).run([&](const Buffers& buffers) {
    const std::byte* yuyv = memory.data();
    return plan.run({.input = yuyv, .output = buffers.output, .u = yuyv + 1, .v = yuyv + 3});
  });
  EXPECT_EQ(wrong_answer(c.answer(), outcome), "");
}

Case small_frame() {
  return with_noise(frame_case({bt601, limited}, FrameFormat::i420, {5, 6}, uint8));
}

void expect_refused(const char* cause, const std::function<void(ResizeYuv&, Layouts&)>& spoil) {
  Case c = small_frame();
  spoil(std::get<ResizeYuv>(c.op), c.layouts);
  EXPECT_TRUE(
      fails_with(Plan::create(c.op, c.layouts).status(), StatusCode::invalid_argument, cause))
      << describe(c);
}

TEST(FrameErrors, NameTheAttribute) {
  const std::vector<float> two{1, 2};
  const Values four{1, 2, 3, 4};
  expect_refused("matrix is not given", [](ResizeYuv& op, Layouts&) { op.matrix.reset(); });
  expect_refused("range is not given", [](ResizeYuv& op, Layouts&) { op.range.reset(); });
  expect_refused("matrix", [](ResizeYuv& op, Layouts&) { op.matrix = static_cast<YuvMatrix>(99); });
  expect_refused("bits is 10", [](ResizeYuv& op, Layouts&) { op.bits = 10; });
  expect_refused("bits is 7", [](ResizeYuv& op, Layouts&) { op.bits = 7; });
  expect_refused("sizes", [](ResizeYuv& op, Layouts&) { op.sizes = {3, 5, 6}; });
  expect_refused("antialias", [](ResizeYuv& op, Layouts&) { op.antialias = true; });
  expect_refused("box", [](ResizeYuv& op, Layouts&) { op.box = {0, 0, 5, 7}; });
  expect_refused("channel_scale has 2", [&](ResizeYuv& op, Layouts&) { op.channel_scale = two; });
  expect_refused("has 4 entries", [&](ResizeYuv& op, Layouts&) { op.extrapolation_values = four; });
}

TEST(FrameErrors, NameThePlane) {
  expect_refused("y shape", [](ResizeYuv&, Layouts& all) { all.input = {uint8, {1, 5, 6}}; });
  expect_refused("y type", [](ResizeYuv&, Layouts& all) { all.input.type = float32; });
  expect_refused("u is missing", [](ResizeYuv&, Layouts& all) { all.u.reset(); });
  expect_refused("v is missing", [](ResizeYuv&, Layouts& all) { all.v.reset(); });
  expect_refused("u shape is [2, 3]", [](ResizeYuv&, Layouts& all) { all.u->shape = {2, 3}; });
  expect_refused("v shape", [](ResizeYuv&, Layouts& all) { all.v = {uint8, {3, 3, 2}}; });
  expect_refused("v type", [](ResizeYuv&, Layouts& all) { all.v->type = uint16; });
  expect_refused("output shape", [](ResizeYuv&, Layouts& all) { all.output = {uint8, {5, 6, 3}}; });
  expect_refused("output type", [](ResizeYuv&, Layouts& all) { all.output.type = int8; });
  expect_refused("output type", [](ResizeYuv&, Layouts& all) { all.output.type = uint16; });
  expect_refused("indices", [](ResizeYuv&, Layouts& all) { all.indices = {int64, {3, 5, 6}}; });
  EXPECT_TRUE(fails_with(Plan::create(Resize{.sizes = {5, 6}}, small_frame().layouts).status(),
                         StatusCode::invalid_argument, "only ResizeYuv"));
}

TEST(FrameErrors, TheCInterfaceGuessesNoMatrixOrRange) {
  const Case c = small_frame();
  const auto refuses = [&](const char* cause, const char* matrix, const char* range) {
    CCall call(c, {});
    call.op.matrix = matrix;
    call.op.range = range;
    EXPECT_TRUE(fails_with(call.output_shape().status(), StatusCode::invalid_argument, cause));
  };
  refuses("matrix is not given", nullptr, "full");
  refuses("range is not given", "bt601", nullptr);
  refuses("bt2020", "srgb", "full");
  refuses("limited", "bt601", "tv");
}

TEST(FrameErrors, BadAddressesWriteNothing) {
  const Case c = small_frame();
  const Plan plan = *Plan::create(c.op, c.layouts);
  const auto refuses = [&](const char* cause, const std::function<void(Buffers&)>& spoil) {
    const Outcome outcome = Stage(c).run([&](Buffers buffers) {
      spoil(buffers);
      return plan.run(buffers);
    });
    EXPECT_TRUE(fails_with(outcome.status, StatusCode::invalid_argument, cause));
    EXPECT_FALSE(outcome.stray_write) << cause;
  };
  refuses("y is null", [](Buffers& b) { b.input = nullptr; });
  refuses("u is null", [](Buffers& b) { b.u = nullptr; });
  refuses("v is null", [](Buffers& b) { b.v = nullptr; });
  refuses("overlap", [](Buffers& b) { b.u = b.output; });
  refuses("overlap", [](Buffers& b) { b.v = b.output; });
}

}  // namespace
}  // namespace respool::test
