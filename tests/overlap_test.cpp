// Views may be apart, or disjoint slices of one buffer with equal strides. Other overlap is
// refused.
#include <algorithm>
#include <set>

#include "tests/suite.hpp"
#include "tests/support/random.hpp"

namespace respool::test {
namespace {

using enum DataType;

constexpr MaxPool kSame{.kernel_shape = {3, 3}, .pads = {1, 1, 1, 1}};

struct Slice {
  std::int64_t start;
  Layout layout;

  [[nodiscard]] std::vector<std::int64_t> positions() const {
    std::vector<std::int64_t> all = offsets_of(layout);
    for (std::int64_t& offset : all) offset += start;
    return all;
  }
};

// Pools one slice of a buffer into another. A refusal must leave all of it as it was, and
// success must change the output's elements alone, to the right values.
Status pool_within_buffer(const Slice& from, const Slice& to, const Execution& execution = {}) {
  const std::vector<std::int64_t> sources = from.positions();
  const std::vector<std::int64_t> targets = to.positions();
  const std::int64_t last = std::max(*std::max_element(sources.begin(), sources.end()),
                                     *std::max_element(targets.begin(), targets.end()));
  Tensor buffer = noise(float32, {last + 1});
  Tensor expected = buffer;
  Tensor input(float32, from.layout.shape);
  for (std::int64_t i = 0; i < std::ssize(sources); ++i) input.set(i, buffer.get(sources[i]));

  const Status status =
      run(kSame, {buffer.at(from.start), from.layout}, {buffer.at(to.start), to.layout}, execution);
  if (status) {
    const oracle::Answer answer = oracle::answer(kSame, input, float32);
    for (std::size_t i = 0; i < targets.size(); ++i) expected.set(targets[i], answer.values[i]);
  }
  EXPECT_TRUE(buffer.bytes == expected.bytes)
      << from.start << describe(from.layout.strides) << to.start << describe(to.layout.strides);
  return status;
}

testing::AssertionResult overlaps(const Status& status) {
  return fails_with(status, StatusCode::invalid_argument, "overlap");
}

RESPOOL_SUITE_ON_TARGETS(Slices);

TEST_P(Slices, OneChannelSliceFeedsTheNext) {
  for (const Channels channels : kBothLayouts) {
    for (const std::int64_t width : {1, 3, 20}) {
      Layout layout = dense(float32, {2, 4 * width, 9, 11}, channels);
      if (channels == Channels::first) layout.strides = {4 * width * 99, 99, 11, 1};
      layout.shape[1] = width;
      const Slice second{width * layout.strides[1], layout};
      const Slice third{2 * second.start, layout};
      EXPECT_STREQ(pool_within_buffer(second, third, on_target()).message(), "");
      EXPECT_STREQ(pool_within_buffer(third, second, on_target()).message(), "");
      EXPECT_TRUE(overlaps(pool_within_buffer(second, {third.start - 1, layout}, on_target())));
    }
  }
}

TEST(Overlap, NeighboursAreAcceptedAndOneSharedElementIsNot) {
  const Layout planar{float32, {1, 2, 4, 5}};
  const Layout interleaved = channels_last(float32, planar.shape);
  EXPECT_STREQ(pool_within_buffer({0, planar}, {40, interleaved}).message(), "");
  EXPECT_STREQ(pool_within_buffer({40, planar}, {0, interleaved}).message(), "");
  EXPECT_TRUE(overlaps(pool_within_buffer({0, planar}, {39, interleaved})));
  EXPECT_TRUE(overlaps(pool_within_buffer({39, planar}, {0, interleaved})));
  EXPECT_TRUE(overlaps(pool_within_buffer({0, planar}, {0, planar})));

  const Layout reversed{float32, planar.shape, {0, -20, -5, -1}};
  EXPECT_STREQ(pool_within_buffer({0, planar}, {79, reversed}).message(), "");
  EXPECT_TRUE(overlaps(pool_within_buffer({0, planar}, {78, reversed})));
}

TEST(Overlap, OneSharedByteIsRefused) {
  std::array<std::byte, 64> buffer{};
  const Layout layout{float32, {1, 1, 2, 2}, {0, 0, 4, 2}};
  EXPECT_STREQ(run(kSame, {buffer.data(), layout}, {&buffer[4], layout}).message(), "");
  EXPECT_TRUE(overlaps(run(kSame, {buffer.data(), layout}, {&buffer[3], layout})));
  EXPECT_TRUE(overlaps(run(kSame, {buffer.data(), layout}, {&buffer[5], layout})));
}

TEST(Overlap, AnOutputMayNotOverlapItself) {
  const Dims shape{1, 2, 4, 5};
  for (const Dims& strides : {Dims{0, 0, 5, 1}, {0, 20, 4, 1}, {0, 19, 5, 1}, {0, 20, 1, -1}}) {
    EXPECT_TRUE(
        overlaps(pool_within_buffer({0, {float32, shape}}, {50, {float32, shape, strides}})));
  }
}

TEST(Overlap, IndicesAreAnOutputToo) {
  std::array<std::int64_t, 16> buffer{};
  const Layout values{float64, {1, 1, 2, 2}};
  const auto pool = [&](std::size_t at, const Dims& strides) {
    return run_with_indices(kSame, {buffer.data(), values}, {&buffer[8], values},
                            {&buffer[at], {int64, values.shape, strides}});
  };
  EXPECT_TRUE(overlaps(pool(3, {})));
  EXPECT_TRUE(overlaps(pool(5, {})));
  EXPECT_TRUE(overlaps(pool(4, {0, 0, 1, 1})));
  EXPECT_EQ(buffer, decltype(buffer){});
  EXPECT_STREQ(pool(4, {}).message(), "");

  const MaxUnpool unpool{.kernel_shape = {1, 1}};
  EXPECT_TRUE(overlaps(run_unpool(unpool, {buffer.data(), values},
                                  {&buffer[9], {int64, values.shape}}, {&buffer[8], values})));
}

TEST(Overlap, NoRandomCollisionIsAccepted) {
  Random random(7);
  int accepted = 0;
  for (int round = 0; round < 2000; ++round) {
    const Dims shape{1, random.between(1, 3), random.between(1, 3), random.between(1, 3)};
    const auto random_layout = [&] {
      const Dims strides{0, random.between(-30, 30), random.between(-9, 9), random.between(-3, 3)};
      return Layout{float32, shape, strides};
    };
    const Slice from{120, random_layout()};
    const Slice to{random.between(90, 150), random.one_in(3) ? random_layout() : from.layout};
    if (!pool_within_buffer(from, to)) continue;
    ++accepted;
    const std::vector<std::int64_t> sources = from.positions();
    std::set<std::int64_t> taken(sources.begin(), sources.end());
    for (const std::int64_t position : to.positions()) {
      ASSERT_TRUE(taken.insert(position).second) << "round " << round;
    }
  }
  EXPECT_GT(accepted, 500);
}

}  // namespace
}  // namespace respool::test
