// Sizes at which 32-bit offsets and float32 coordinates fail. RESPOOL_TEST_LARGE=1 runs them.
#include <cstring>

#include "tests/suite.hpp"
#include "tests/support/generate.hpp"

namespace respool::test {
namespace {

using enum DataType;

class Large : public OnTarget {
 protected:
  void SetUp() override {
    if (setting("RESPOOL_TEST_LARGE", 0) == 0) GTEST_SKIP() << "set RESPOOL_TEST_LARGE=1";
    OnTarget::SetUp();
  }
};

INSTANTIATE_TEST_SUITE_P(, Large, testing::ValuesIn(kEveryTarget),
                         testing::PrintToStringParamName());

constexpr std::int64_t kSide = 33024;
constexpr std::int64_t kBlock = 64;
constexpr std::int64_t kBlocks = kSide / kBlock;
constexpr Dims kHuge{1, 2, kSide, kSide};
constexpr Dims kSmall{1, 2, kBlocks, kBlocks};
constexpr std::int64_t kHugeCount = 2 * kSide * kSide;
static_assert(kHugeCount > 1LL << 31);

std::int64_t offset_of(std::int64_t index, Channels channels) {
  const std::int64_t plane = kSide * kSide;
  return channels == Channels::first ? index : index % plane * 2 + index / plane;
}

// Zeros, but for the very last element.
TEST_P(Large, InputAndIndicesPastTwoToThe31) {
  const GuardedBytes input(kHugeCount);
  input.bytes().back() = std::byte{200};
  const MaxPool op{.kernel_shape = {kBlock, kBlock}, .strides = {kBlock, kBlock}};
  Tensor expected(uint8, kSmall);
  expected.bytes.back() = std::byte{200};
  for (const Channels channels : kBothLayouts) {
    const ConstView from{input.bytes().data(), dense(uint8, kHuge, channels)};
    GuardedTensor output(dense(uint8, kSmall, channels));
    const GuardedTensor indices(dense(int64, kSmall, channels));
    ASSERT_STREQ(run_with_indices(op, from, output.view(), indices.view(), on_target()).message(),
                 "");
    EXPECT_TRUE(output.load().bytes == expected.bytes);
    const std::vector<double> got = indices.load().values();
    for (std::int64_t i = 0; i + 1 < std::ssize(got); ++i) {
      ASSERT_EQ(got[i], (i / kBlocks * kSide + i % kBlocks) * kBlock);
    }
    EXPECT_EQ(got.back(), kHugeCount - 1);

    const Resize corners{.sizes = kSmall,
                         .mode = ResizeMode::linear,
                         .coordinate_transformation_mode = CoordinateMode::align_corners};
    for (const Operator& other : {Operator(op), Operator(corners)}) {
      output.fill(std::byte{1});
      ASSERT_STREQ(run(other, from, output.view(), on_target()).message(), "");
      EXPECT_TRUE(output.load().bytes == expected.bytes) << describe(other);
    }
  }
}

// The input is one column wide, so each output row must repeat one value of the oracle's column.
TEST_P(Large, OutputPastTwoToThe31) {
  const Tensor input = noise(uint8, {1, 2, 100, 1});
  const GuardedBytes output(kHugeCount);
  const auto* y = reinterpret_cast<const std::uint8_t*>(output.bytes().data());
  for (const ResizeMode mode : {ResizeMode::nearest, ResizeMode::linear}) {
    const Case column = dense_case(Resize{.sizes = {1, 2, kSide, 1}, .mode = mode}, input);
    for (const Channels channels : kBothLayouts) {
      std::memset(output.bytes().data(), 0xAB, kHugeCount);
      const Status status =
          run(Resize{.sizes = kHuge, .mode = mode}, {input.bytes.data(), column.layouts.input},
              {output.bytes().data(), dense(uint8, kHuge, channels)}, on_target());
      ASSERT_STREQ(status.message(), "");
      const std::int64_t step = offset_of(1, channels);
      Outcome firsts{.output = Tensor(uint8, column.layouts.output.shape)};
      for (std::int64_t row = 0; row < 2 * kSide; ++row) {
        const std::uint8_t* first = y + offset_of(row * kSide, channels);
        firsts.output.set(row, *first);
        ASSERT_EQ(std::memcmp(first, first + step, (kSide - 2) * step + 1), 0) << "row " << row;
      }
      EXPECT_EQ(wrong_answer(column.answer(), firsts), "");
    }
  }
}

TEST_P(Large, UnpoolIndexPastTwoToThe31) {
  const std::array<std::uint8_t, 2> values{7, 9};
  const std::array<std::int64_t, 2> indices{5, kHugeCount - 2};
  const GuardedBytes output(kHugeCount);
  output.bytes().back() = std::byte{1};
  const Status status =
      run_unpool({.kernel_shape = {kSide, kSide}}, {values.data(), {uint8, {1, 2, 1, 1}}},
                 {indices.data(), {int64, {1, 2, 1, 1}}}, {output.bytes().data(), {uint8, kHuge}},
                 on_target());
  ASSERT_STREQ(status.message(), "");
  EXPECT_EQ(output.bytes()[indices[0]], std::byte{7});
  EXPECT_EQ(output.bytes()[indices[1]], std::byte{9});
  EXPECT_EQ(output.bytes().back(), std::byte{0});
}

// Over alternating zeros and ones, each output is one of its two weights.
TEST_P(Large, LinearWeightsPastTwoToThe23) {
  constexpr std::int64_t kFrom = (1 << 24) + 12345;
  constexpr std::int64_t kTo = 1 << 25;
  std::vector<float> x(kFrom);
  std::vector<float> y(kTo);
  for (std::int64_t i = 1; i < kFrom; i += 2) x[i] = 1;
  const Resize op{.sizes = {kTo},
                  .mode = ResizeMode::linear,
                  .coordinate_transformation_mode = CoordinateMode::align_corners};
  const Status status =
      run(op, {x.data(), {float32, {kFrom}}}, {y.data(), {float32, {kTo}}}, on_target());
  ASSERT_STREQ(status.message(), "");
  for (std::int64_t j = 0; j < kTo; ++j) {
    const double phase = static_cast<double>(j * (kFrom - 1) % (2 * (kTo - 1))) / (kTo - 1);
    ASSERT_NEAR(y[j], phase <= 1 ? phase : 2 - phase, 1e-5) << "at " << j;
  }
}

TEST_P(Large, PooledAxisPastTwoToThe24) {
  const Tensor input = noise(float32, {1, 1, (1 << 24) + 100003});
  const MaxPool max{.kernel_shape = {5}, .strides = {5}, .ceil_mode = true};
  for (const Operator& op : {Operator(max), Operator(AdaptiveMaxPool{{1000003}})}) {
    Case c = dense_case(op, input);
    c.layouts.indices = Layout{int64, c.layouts.output.shape};
    EXPECT_TRUE(keeps_promises(c));
  }
  const AveragePool average{.kernel_shape = {3}, .strides = {5}, .pads = {1, 1}};
  for (const Operator& op : {Operator(average), Operator(AdaptiveAveragePool{{1000003}}),
                             Operator(GlobalAveragePool{})}) {
    EXPECT_TRUE(keeps_promises(dense_case(op, input)));
  }
}

}  // namespace
}  // namespace respool::test
