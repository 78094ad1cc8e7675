// Worked examples of the libraries' conventions, Lanczos, area, box, crop and 8-bit outputs.
#include <cmath>

#include "tests/suite.hpp"

namespace respool::test {
namespace {

using enum DataType;
using enum ResizeMode;

class Preprocessing : public OnTarget {
 protected:
  // The oracle must agree with the example too.
  static void expect_values(const Case& c, const std::vector<double>& expected,
                            double tolerance = 0) {
    EXPECT_TRUE(keeps_promises(c));
    const std::vector<double> values = outcome_of(c).output.values();
    ASSERT_EQ(values.size(), expected.size());
    for (std::size_t i = 0; i < values.size(); ++i)
      EXPECT_NEAR(values[i], expected[i], tolerance) << i;
  }
};

INSTANTIATE_TEST_SUITE_P(, Preprocessing, testing::ValuesIn(kEveryTarget),
                         testing::PrintToStringParamName());

TEST_P(Preprocessing, PillowClipsBetweenItsFolds) {
  const Resize op{.sizes = {4, 4}, .mode = cubic, .convention = Convention::pillow};
  expect_values(dense_case(op, {uint8, {2, 2}, {0, 255, 255, 255}}),
                {0, 35, 197, 255, 53, 95, 213, 255, 202, 213, 244, 255, 255, 255, 255, 255});
}

TEST_P(Preprocessing, Pillow13FoldsTheHeightFirstIfItLosesFarMore) {
  const Tensor input{uint8, {4, 2}, {60, 80, 220, 110, 70, 210, 60, 100}};
  Resize op{.sizes = {1, 1}, .mode = linear, .convention = Convention::pillow};
  expect_values(dense_case(op, input), {121});
  op.convention = Convention::pillow12;
  expect_values(dense_case(op, input), {120});
}

TEST_P(Preprocessing, PillowPicksUint16WithoutARunningSum) {
  const Resize op{.sizes = {1, 7}, .convention = Convention::pillow};
  expect_values(dense_case(op, {uint16, {1, 2}, {0, 1}}), {0, 0, 0, 1, 1, 1, 1});
  expect_values(dense_case(op, {uint8, {1, 2}, {0, 1}}), {0, 0, 0, 0, 1, 1, 1});
}

TEST_P(Preprocessing, PillowClipsUint16BetweenItsFolds) {
  const Resize op{
      .sizes = {6, 6}, .mode = cubic, .convention = Convention::pillow, .crop = {2, 1, 3, 2}};
  const Tensor blocks{
      uint16, {4, 4}, {0, 0, 6000, 6000, 0, 0, 6000, 6000, 6000, 6000, 0, 0, 6000, 6000, 0, 0}};
  expect_values(dense_case(op, blocks), {765});
}

TEST_P(Preprocessing, PillowsAreaCountsWholePixels) {
  const Resize op{.sizes = {1, 2}, .mode = area, .convention = Convention::pillow};
  expect_values(dense_case(op, {uint8, {1, 3}, {0, 100, 200}}), {50, 200});
}

TEST_P(Preprocessing, PillowWeighsColoursByAlpha) {
  const Tensor red_and_clear_green{uint8, {1, 2, 4}, {255, 0, 0, 255, 0, 255, 0, 0}};
  Resize op{.sizes = {1, 1},
            .axes = {0, 1},
            .mode = linear,
            .convention = Convention::pillow,
            .alpha = true};
  expect_values(dense_case(op, red_and_clear_green), {255, 0, 0, 128});
  op.alpha = false;
  expect_values(dense_case(op, red_and_clear_green), {128, 128, 0, 128});
}

TEST_P(Preprocessing, EveryLibrarysBytesUseVectors) {
  for (const Resize& kind :
       {Resize{.convention = Convention::pillow, .alpha = true},
        Resize{.convention = Convention::pillow12, .alpha = false},
        Resize{.convention = Convention::opencv}, Resize{.convention = Convention::pytorch},
        Resize{.antialias = true, .convention = Convention::pytorch}}) {
    for (const Channels order : kBothLayouts) {
      for (const std::int64_t channels : {2, 4}) {
        Resize op = kind;
        op.mode = linear;
        op.sizes = {1, channels, 30, 45};
        const Case c = dense_case(op, noise(uint8, {1, channels, 60, 90}), order);
        EXPECT_EQ(Plan::create(c.op, c.layouts, on_target())->vectorized(),
                  target() != Target::scalar)
            << describe(c);
        EXPECT_TRUE(keeps_promises(c));
      }
    }
  }
}

TEST_P(Preprocessing, OpenCvHalvesTwoChannelsToEven) {
  const Resize op{
      .sizes = {1, 1}, .axes = {0, 1}, .mode = linear, .convention = Convention::opencv};
  expect_values(dense_case(op, {uint8, {2, 2, 2}, {1, 1, 1, 1, 0, 0, 0, 0}}), {0, 0});
  expect_values(dense_case(op, {uint8, {2, 2, 1}, {1, 1, 0, 0}}), {1});
}

TEST_P(Preprocessing, OpenCvRoundsTheLengthAndKeepsTheFactor) {
  const Resize op{.scales = {1, 0.7}, .mode = linear, .convention = Convention::opencv};
  expect_values(dense_case(op, {uint8, {1, 5}, {0, 50, 100, 150, 200}}), {11, 82, 154, 200});
}

TEST_P(Preprocessing, OpenCvsAreaBlendsIfASideGrows) {
  const Resize op{.sizes = {2, 3}, .mode = area, .convention = Convention::opencv};
  expect_values(dense_case(op, {uint8, {5, 2}, {0, 0, 90, 90, 180, 180, 30, 30, 0, 0}}),
                {54, 54, 54, 60, 60, 60});
}

TEST_P(Preprocessing, PyTorchPicksInFloat32) {
  Tensor ramp(float32, {480});
  for (int i = 0; i < 480; ++i) ramp.set(i, i);
  const Resize op{.sizes = {224}, .convention = Convention::pytorch, .crop = {119, 120}};
  expect_values(dense_case(op, ramp), {254});
}

// Some sources here are too close below an input for float32 to tell them apart.
TEST_P(Preprocessing, PyTorchRoundsASourceDownInFloat32) {
  for (const ResizeMode mode : {linear, cubic}) {
    const Resize op{.sizes = {40, 4999}, .mode = mode, .convention = Convention::pytorch};
    EXPECT_TRUE(keeps_promises(dense_case(op, noise(uint8, {40, 7680}))));
  }
}

TEST_P(Preprocessing, OpenCvRoundsHalvesUp) {
  const Resize op{.sizes = {1, 4}, .mode = linear, .convention = Convention::opencv};
  expect_values(dense_case(op, {uint8, {1, 2}, {0, 2}}), {0, 1, 2, 2});
}

TEST_P(Preprocessing, Pillow12FoldsTheHeightOfATallStripFirst) {
  for (const Channels channels : kBothLayouts) {
    for (const std::int64_t height : {700, 701}) {
      const Resize op{.sizes = {1, 3, 90, 20}, .mode = lanczos, .convention = Convention::pillow12};
      EXPECT_TRUE(keeps_promises(dense_case(op, noise(uint8, {1, 3, height, 7}), channels)));
    }
  }
}

TEST_P(Preprocessing, ExactHalvingOfEveryWidth) {
  for (const Resize& kind :
       {Resize{.mode = linear}, Resize{.mode = area},
        Resize{.mode = linear, .convention = Convention::opencv},
        Resize{.mode = area, .convention = Convention::pillow, .alpha = false}}) {
    for (const std::int64_t channels : {1, 2, 3, 4}) {
      for (std::int64_t width = 3; width < 70; width += channels == 3 ? 1 : 5) {
        Resize op = kind;
        op.sizes = {1, channels, 3, width};
        const DataType type = op.convention == Convention::frameworks && width % 2 ? int8 : uint8;
        const Tensor input = noise(type, {1, channels, 6, 2 * width});
        ASSERT_TRUE(keeps_promises(dense_case(op, input, Channels::last)));
      }
    }
  }
}

// Such as RGBA without its alpha, one channel of it, or BGRA seen as RGB.
TEST_P(Preprocessing, PixelsWithGapsUseVectors) {
  for (const auto& [type, channels] : {std::pair{uint8, 1},
                                       {uint8, 2},
                                       {uint8, 3},
                                       {uint8, 4},
                                       {float16, 1},
                                       {float16, 2},
                                       {float32, 1}}) {
    for (const std::int64_t width : {33, 47, 64}) {
      for (int reversed = 0; reversed < 4; ++reversed) {
        const Resize op{.sizes = {1, channels, 9, 40}, .mode = linear};
        Case c = dense_case(op, noise(type, {1, channels, 20, width}), Channels::last);
        Dims& strides = c.layouts.input.strides;
        strides = dense(type, {1, channels + 1, 20, width}, Channels::last).strides;
        if (reversed % 2 == 1) strides[1] *= -1;
        if (reversed / 2 == 1) strides[3] *= -1;
        EXPECT_EQ(Plan::create(c.op, c.layouts, on_target())->vectorized(),
                  target() != Target::scalar)
            << describe(c);
        ASSERT_TRUE(keeps_promises(c));
      }
    }
  }
}

TEST_P(Preprocessing, Lanczos) {
  const Resize op{.sizes = {4}, .mode = lanczos, .antialias = true, .exclude_outside = true};
  expect_values(dense_case(op, {float32, {8}, {0, 0, 0, 100, 100, 0, 0, 0}}),
                {-10.6337, 57.5238, 57.5238, -10.6337}, 1e-4);
}

TEST_P(Preprocessing, Area) {
  expect_values(dense_case(Resize{.sizes = {2}, .mode = area}, {float32, {3}, {0, 90, 0}}),
                {30, 30}, 1e-5);
}

TEST_P(Preprocessing, ABoxSetsTheWidthOfTheFilter) {
  Tensor spike(float32, {32});
  spike.set(12, 100);
  const Resize op{.sizes = {4}, .mode = linear, .antialias = true, .box = {8.5F, 16.5F}};
  expect_values(dense_case(op, spike), {0, 25, 25, 0}, 1e-5);
}

TEST_P(Preprocessing, ACropMayReachOutside) {
  const Resize op{.sizes = {4}, .mode = linear, .extrapolation_value = 114, .crop = {-1, 3}};
  expect_values(dense_case(op, {float32, {2}, {0, 40}}), {114, 0, 10, 30});
  const Resize of_nothing{.sizes = {0}, .extrapolation_value = 7, .crop = {-1, 1}};
  expect_values(dense_case(of_nothing, {uint8, {0}}), {7, 7});
}

TEST_P(Preprocessing, ACropOfALongAxisKeepsItsPlace) {
  for (const ResizeMode mode : {nearest, linear, area}) {
    const Resize op{.sizes = {2, 60000}, .mode = mode, .crop = {0, 12345, 2, 60003}};
    EXPECT_TRUE(keeps_promises(dense_case(op, noise(float32, {2, 45000}))));
  }
}

TEST_P(Preprocessing, ACropNeedsNoTableForWhatItDrops) {
  constexpr std::int64_t kHalf = 1'000'000'000;
  const Resize op{.sizes = {2 * kHalf}, .mode = linear, .crop = {kHalf - 1, kHalf + 1}};
  expect_values(dense_case(op, {float32, {2}, {0, 40}}), {20, 20}, 1e-5);
}

TEST_P(Preprocessing, AnEightBitResultRoundsToEvenAndSaturates) {
  const float half = 0.5F;
  Case c = dense_case(Resize{.sizes = {9}, .channel_scale = {&half, 1}},
                      {float32, {9}, {1, 3, 5, -1, -3, 1e30, -1e30, INFINITY, NAN}});
  c.layouts.output.type = int8;
  expect_values(c, {0, 2, 2, 0, -2, 127, -128, 127, 0});
  c.layouts.output.type = uint8;
  expect_values(c, {0, 2, 2, 0, 0, 255, 0, 255, 0});
}

}  // namespace
}  // namespace respool::test
