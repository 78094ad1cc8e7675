// The plans of usual frames and scores, on every vector target, whether or not this CPU has it.
#include "tests/planning/planned.hpp"
#include "tests/suite.hpp"
#include "tests/support/frames.hpp"

namespace respool::test {
namespace {

using enum DataType;

class UsualPlans : public testing::TestWithParam<Target> {
 protected:
  static void expect_vectorized(const Resize& op, const Layout& scores, DataType type,
                                Channels channels) {
    const Case c{op, {scores, dense(type, *output_shape(op, scores.shape), channels)}};
    const std::string passes = Planned(op, c.layouts, machine_of(GetParam())).passes();
    EXPECT_EQ(passes.find("scalar"), std::string::npos) << passes << "\n" << describe(c);
  }
};

INSTANTIATE_TEST_SUITE_P(, UsualPlans,
                         testing::ValuesIn(kEveryTarget.begin() + 1, kEveryTarget.end()),
                         testing::PrintToStringParamName());

TEST_P(UsualPlans, OfLabelsAreVectorized) {
  const std::vector<std::pair<Dims, Dims>> layers{{{1, 21, 65, 65}, {1, 21, 513, 513}},
                                                  {{1, 150, 128, 128}, {1, 150, 512, 512}},
                                                  {{2, 2, 160, 160}, {2, 2, 100, 75}},
                                                  {{1, 14, 20, 24, 28}, {1, 14, 50, 60, 70}}};
  for (const auto& [from, to] : layers) {
    for (const DataType type : {float32, float16, bfloat16, uint8, int8}) {
      for (const ResizeMode mode : {ResizeMode::nearest, ResizeMode::linear, ResizeMode::cubic}) {
        for (const Channels channels : kBothLayouts) {
          const Layout scores = dense(type, from, channels);
          for (const DataType label : {uint8, int32, int64}) {
            expect_vectorized({.sizes = to, .mode = mode, .channel_axis = 1, .argmax = true},
                              scores, label, channels);
          }
          expect_vectorized({.sizes = to, .mode = mode, .threshold = 0.5}, scores, boolean,
                            channels);
        }
      }
    }
  }
}

// The resized scores would take 867 MB.
TEST_P(UsualPlans, OfAVolumeOfManyClassesNeedLittleScratch) {
  for (const ResizeMode mode : {ResizeMode::nearest, ResizeMode::linear, ResizeMode::cubic}) {
    for (const Channels channels : kBothLayouts) {
      const Resize op{
          .sizes = {1, 105, 126, 128, 128}, .mode = mode, .channel_axis = 1, .argmax = true};
      const Layouts layouts{dense(float32, {1, 105, 63, 64, 64}, channels),
                            {uint8, {1, 1, 126, 128, 128}}};
      const Planned planned(op, layouts, machine_of(GetParam()));
      EXPECT_LE(planned.programs()->scratch_size, 16 << 20) << planned.passes();
    }
  }
}

TEST_P(UsualPlans, OfFramesAreVectorizedAndNeedLittleScratch) {
  constexpr auto kMatrix = YuvMatrix::bt709;
  constexpr auto kRange = YuvRange::limited;
  static constexpr std::array<float, 3> kScales{0.0171F, 0.0175F, 0.0174F};
  const std::vector<ResizeYuv> ops{{kMatrix, kRange},
                                   {.matrix = kMatrix,
                                    .range = kRange,
                                    .sizes = {126, 224},
                                    .mode = ResizeMode::linear,
                                    .crop = {-49, 0, 175, 224},
                                    .channel_scale = kScales},
                                   {.matrix = kMatrix,
                                    .range = kRange,
                                    .sizes = {360, 640},
                                    .mode = ResizeMode::linear,
                                    .crop = {-140, 0, 500, 640}},
                                   {.matrix = kMatrix,
                                    .range = kRange,
                                    .sizes = {224, 224},
                                    .mode = ResizeMode::cubic,
                                    .antialias = true}};
  for (const ResizeYuv& op : ops) {
    for (const FrameFormat format : kFrameFormats) {
      for (const DataType type : {float32, float16, uint8}) {
        for (const Pixels pixels : {Pixels::planar, Pixels::rgb, Pixels::bgr}) {
          const Case c = frame_case(op, format, {1080, 1920}, type, pixels, 128);
          const PlannedFrame planned(op, c.layouts, machine_of(GetParam()));
          EXPECT_TRUE(planned.runner().vectorized) << planned.passes() << "\n" << describe(c);
          EXPECT_LE(planned.runner().scratch_size, 4 << 20) << planned.passes() << "\n"
                                                            << describe(c);
        }
      }
    }
  }
}

}  // namespace
}  // namespace respool::test
