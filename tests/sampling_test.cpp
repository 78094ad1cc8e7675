// The corners of RoiAlign and GridSample. The property tests cover the rest.
#include <cmath>
#include <limits>

#include "tests/suite.hpp"

namespace respool::test {
namespace {

using enum DataType;
using Values = std::vector<double>;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

Case sampling_case(const Operator& op, const Tensor& input, const Tensor& coordinates,
                   Channels channels = Channels::first) {
  Case c{.op = op, .input = input, .coordinates = coordinates};
  c.layouts.input = dense(input.type, input.shape, channels);
  c.layouts.output =
      dense(input.type, oracle::shape_of(op, input.shape, coordinates.shape), channels);
  c.layouts.coordinates = Layout{coordinates.type, coordinates.shape};
  if (std::holds_alternative<RoiAlign>(op)) {
    c.layouts.indices = Layout{int64, {coordinates.shape[0]}};
    c.input_indices.resize(coordinates.shape[0]);
  }
  return c;
}

Tensor rois(const Values& corners) { return {float32, {std::ssize(corners) / 4, 4}, corners}; }

// Points in the middle row.
Tensor grid_at(const Values& xs) {
  Tensor grid(float32, {1, 1, std::ssize(xs), 2});
  for (std::int64_t i = 0; i < std::ssize(xs); ++i) grid.set(2 * i, xs[i]);
  return grid;
}

const Tensor kRow(float32, {1, 1, 1, 4}, {10, 20, 30, 40});

RESPOOL_SUITE_ON_TARGETS(Sampling);

TEST_P(Sampling, GridsPadAsPyTorchDoes) {
  const auto sampled = [](PaddingMode padding) {
    const Tensor grid = grid_at({-1.75, -1, 0, 0.75, 1.25});
    return outcome_of(sampling_case(GridSample{.padding_mode = padding}, kRow, grid))
        .output.values();
  };
  EXPECT_EQ(sampled(PaddingMode::zeros), (Values{0, 5, 25, 40, 0}));
  EXPECT_EQ(sampled(PaddingMode::border), (Values{10, 10, 25, 40, 40}));
  EXPECT_EQ(sampled(PaddingMode::reflection), (Values{20, 10, 25, 40, 40}));
}

TEST_P(Sampling, WildPointsHaveTheDocumentedValues) {
  const auto sampled = [](GridMode mode, PaddingMode padding) {
    const Tensor grid = grid_at({kNaN, kInfinity, -kInfinity, 3e38, -1e12});
    return outcome_of(sampling_case(GridSample{mode, padding, true}, kRow, grid)).output.values();
  };
  for (const GridMode mode : {GridMode::linear, GridMode::nearest, GridMode::cubic}) {
    EXPECT_EQ(sampled(mode, PaddingMode::zeros), (Values{10, 0, 0, 0, 0}));
    EXPECT_EQ(sampled(mode, PaddingMode::border), (Values{10, 40, 10, 40, 10}));
    // 2^22 is 4 past a multiple of the period, 6.
    EXPECT_EQ(sampled(mode, PaddingMode::reflection), (Values{10, 30, 30, 30, 30}));
  }
}

TEST_P(Sampling, WildBoxesGiveZeros) {
  for (const double wild : {kNaN, kInfinity, -kInfinity, 3e38, -1e7}) {
    for (const RoiMode mode : {RoiMode::avg, RoiMode::max}) {
      const Tensor boxes = rois({wild, 0, 4, 1, 0, wild, 4, 1, 0, 0, wild, 1, 0, 0, 4, wild});
      EXPECT_EQ(outcome_of(sampling_case(RoiAlign{mode}, kRow, boxes)).output.values(),
                Values(4, 0));
    }
  }
}

// Sample by sample, these boxes would take days.
TEST_P(Sampling, ABoxFarLargerThanItsInputCostsNoMore) {
  for (const std::int64_t bins : {1, 3, 50}) {
    const RoiAlign op{.output_height = bins, .output_width = bins};
    EXPECT_TRUE(keeps_promises(
        sampling_case(op, noise(float32, {1, 2, 9, 30}), rois({-2e5, -4e6, 4e6, 1e5}))));
  }
}

// With the height first, n rows of bins would each fold n columns.
TEST_P(Sampling, AWideInputUnderTallBinsFoldsItsWidthFirst) {
  constexpr std::int64_t kLong = 700;
  const Tensor boxes = rois({0, 0, kLong, 2, 650.5, 1.75, 20.25, -0.5});
  for (const RoiMode mode : {RoiMode::avg, RoiMode::max}) {
    for (const Channels channels : kBothLayouts) {
      for (const std::int64_t ratio : {0, 3}) {
        const RoiAlign op{
            .mode = mode, .output_height = kLong, .output_width = 3, .sampling_ratio = ratio};
        const Case c = sampling_case(op, noise(float32, {1, 3, 2, kLong}), boxes, channels);
        const std::string passes = Plan::create(c.op, c.layouts, on_target())->description();
        EXPECT_LT(passes.find("bins 3"), passes.find("bins 2")) << passes;
        EXPECT_TRUE(keeps_promises(c));
      }
    }
  }
}

TEST_P(Sampling, ScratchDoesNotGrowWithTheSamplingRatio) {
  for (const RoiMode mode : {RoiMode::avg, RoiMode::max}) {
    RoiAlign op{.mode = mode, .output_width = 1 << 14, .sampling_ratio = 256};
    const Tensor input = noise(float32, {1, 2, 8, 8});
    const Tensor boxes = rois({0, 0, 8, 8, 7.5, 6, 0.25, 1});
    const Case c = sampling_case(op, input, boxes);
    EXPECT_LE(Plan::create(c.op, c.layouts, on_target())->scratch_size(), 3U << 20);
    op.output_width = 5;
    EXPECT_TRUE(keeps_promises(sampling_case(op, input, boxes)));
  }
}

TEST_P(Sampling, LongBinsStayAccurate) {
  const Dims shape{1, 17, 2, 5000};
  const Tensor tenths(float32, shape, Values(oracle::count(shape), 0.1));
  for (const Channels channels : kBothLayouts) {
    EXPECT_TRUE(keeps_promises(sampling_case(RoiAlign{}, tenths, rois({0, 0, 5000, 2}), channels)));
  }
}

TEST_P(Sampling, NoBoxesAreNoWork) {
  const Case c = sampling_case(RoiAlign{.output_height = 7}, kRow, rois({}));
  EXPECT_EQ(describe(*c.queried_shape()), "{0, 1, 7, 1}");
  EXPECT_EQ(Plan::create(c.op, c.layouts, on_target())->task_count(), 0U);
  EXPECT_TRUE(keeps_promises(c));
}

TEST_P(Sampling, ABatchIndexOutOfRangeWritesNothing) {
  const RoiAlign op{.output_height = 14, .output_width = 14};
  Case c = sampling_case(op, noise(float32, {2, 32, 9, 9}), rois(Values(4 * 20, 3)));
  const Plan plan = *Plan::create(c.op, c.layouts, on_target());
  ASSERT_GT(plan.task_count(), 1U);
  for (const std::int64_t image : Dims{-1, 2, 1LL << 32, INT64_MIN}) {
    c.input_indices.back() = image;
    Stage stage(c);
    for (const Outcome& outcome :
         {stage.run_threaded(plan), stage.run_inline(plan), stage.run_shuffled(plan)}) {
      EXPECT_TRUE(fails_with(outcome.status, StatusCode::invalid_argument, "batch_indices"));
      EXPECT_FALSE(outcome.stray_write);
    }
  }
}

TEST_P(Sampling, BothLayoutsUseVectors) {
  for (const DataType type : {float32, float64, float16, bfloat16}) {
    for (const Channels channels : kBothLayouts) {
      for (const std::int64_t count : {1, 3, 64}) {
        const Tensor input(type, {1, count, 20, 30});
        for (const Case& c : {sampling_case(RoiAlign{.output_height = 7, .output_width = 7}, input,
                                            rois({0, 0, 9, 9}), channels),
                              sampling_case(GridSample{}, input, grid_at(Values(40)), channels)}) {
          EXPECT_EQ(Plan::create(c.op, c.layouts, on_target())->vectorized(),
                    target() != Target::scalar)
              << describe(c);
        }
      }
    }
  }
}

TEST_P(Sampling, OffsetsPassThirtyTwoBits) {
  Case c = sampling_case(GridSample{}, noise(float16, {1, 2, 3, 4}), grid_at({-0.3, 0.1, 0.9}));
  c.layouts.input.strides = {0, 4, 1LL << 31, 1};
  EXPECT_TRUE(keeps_promises(c));
}

void expect_refused(const char* cause, const Case& c,
                    StatusCode code = StatusCode::invalid_argument) {
  EXPECT_TRUE(fails_with(Plan::create(c.op, c.layouts).status(), code, cause)) << describe(c);
}

Case with(Case c, const std::function<void(Case&)>& change) {
  change(c);
  return c;
}

TEST(SamplingErrors, NameTheAttribute) {
  const Case boxes = sampling_case(RoiAlign{}, kRow, rois({0, 0, 1, 1}));
  const auto with_op = [&](const Operator& op) { return Case{op, boxes.layouts}; };
  expect_refused("output_height", with_op(RoiAlign{.output_height = 0}));
  expect_refused("output_width", with_op(RoiAlign{.output_width = 1 << 20}),
                 StatusCode::unsupported);
  expect_refused("sampling_ratio", with_op(RoiAlign{.sampling_ratio = -1}));
  expect_refused("sampling_ratio", with_op(RoiAlign{.sampling_ratio = 1000}),
                 StatusCode::unsupported);
  expect_refused("spatial_scale", with_op(RoiAlign{.spatial_scale = kNaN}));
  expect_refused("coordinates", with_op(GlobalMaxPool{}));
  EXPECT_TRUE(fails_with(output_shape(GridSample{}, kRow.shape).status(),
                         StatusCode::invalid_argument, "grid"));
  EXPECT_TRUE(fails_with(parse<PaddingMode>("wrap").status(), StatusCode::invalid_argument,
                         "padding_mode"));
  EXPECT_EQ(*parse<GridMode>("bicubic"), GridMode::cubic);
}

TEST(SamplingErrors, NameTheTensor) {
  const Case boxes = sampling_case(RoiAlign{}, kRow, rois({0, 0, 1, 1}));
  expect_refused("rois", with(boxes, [](Case& c) { c.layouts.coordinates.reset(); }));
  expect_refused("rois", with(boxes, [](Case& c) { c.layouts.coordinates->shape = {1, 5}; }));
  expect_refused("batch_indices", with(boxes, [](Case& c) { c.layouts.indices.reset(); }));
  expect_refused("batch_indices", with(boxes, [](Case& c) { c.layouts.indices->shape = {2}; }));
  expect_refused("batch_indices", with(boxes, [](Case& c) { c.layouts.indices->type = int32; }));
  expect_refused("empty", with(boxes, [](Case& c) { c.layouts.input.shape[3] = 0; }));
  const Case points = sampling_case(GridSample{}, kRow, grid_at({0}));
  expect_refused("grid", with(points, [](Case& c) { c.layouts.coordinates->shape[0] = 2; }));
  expect_refused("grid", with(points, [](Case& c) { c.layouts.coordinates->shape[3] = 3; }));
  expect_refused("output type", with(points, [](Case& c) { c.layouts.output.type = float16; }));
  expect_refused("grid type", with(points, [](Case& c) { c.layouts.coordinates->type = int32; }),
                 StatusCode::unsupported);
  expect_refused("input type", with(points, [](Case& c) { c.layouts.input.type = uint8; }),
                 StatusCode::unsupported);
  expect_refused("2^21", with(points, [](Case& c) { c.layouts.input.shape[3] = 1 << 22; }),
                 StatusCode::unsupported);
}

TEST(SamplingErrors, AnOutputOverTheGridIsRefused) {
  std::vector<float> memory(8);
  const Status status = run_grid_sample({}, {kRow.bytes.data(), {float32, kRow.shape}},
                                        {memory.data(), {float32, {1, 1, 4, 2}}},
                                        {memory.data() + 2, {float32, {1, 1, 1, 4}}});
  EXPECT_TRUE(fails_with(status, StatusCode::invalid_argument, "output and grid overlap"));
}

}  // namespace
}  // namespace respool::test
