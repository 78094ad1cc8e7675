// What the C interface adds to the C++ one: reading its structs, and refusing what only C can say.
#include <gtest/gtest.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "respool/respool.h"
#include "respool/respool.hpp"

namespace {

using Ints = std::vector<std::int64_t>;
using Floats = std::vector<float>;
using Bytes = std::vector<std::uint8_t>;

respool_ints ints(const Ints& values) { return {values.data(), values.size()}; }
respool_floats floats(const Floats& values) { return {values.data(), values.size()}; }

respool_operator operator_of(respool_kind kind) {
  respool_operator op{};
  op.struct_size = sizeof op;
  op.kind = kind;
  return op;
}

// A call that doubles a row of four floats by nearest, for each test to alter.
class CInterface : public testing::Test {
 protected:
  CInterface() { op.sizes = ints(output_shape); }

  respool_status run() { return respool_run(&op, &layouts, &buffers, &execution, &error); }

  void expect_refusal(respool_status status, const std::string& word,
                      respool_status expected = RESPOOL_INVALID_ARGUMENT) {
    EXPECT_EQ(status, expected) << word;
    EXPECT_NE(std::string(error.message).find(word), std::string::npos) << error.message;
    EXPECT_EQ(output, Floats(8, -1)) << word;
  }

  Ints input_shape{1, 1, 4};
  Ints output_shape{1, 1, 8};
  Floats input{1, 2, 4, 8};
  Floats output = Floats(8, -1);
  Floats doubled{1, 1, 2, 2, 4, 4, 8, 8};
  respool_operator op = operator_of(RESPOOL_RESIZE);
  respool_layouts layouts{{RESPOOL_FLOAT32, ints(input_shape), {}},
                          {RESPOOL_FLOAT32, ints(output_shape), {}},
                          nullptr,
                          nullptr,
                          nullptr,
                          nullptr,
                          {}};
  respool_buffers buffers{input.data(), output.data(), nullptr, nullptr, nullptr,
                          nullptr,      nullptr,       nullptr, {}};
  respool_execution execution{sizeof execution, 0, nullptr};
  respool_error error{};
};

TEST_F(CInterface, NeedsNeitherExecutionNorError) {
  EXPECT_EQ(respool_run(&op, &layouts, &buffers, nullptr, nullptr), RESPOOL_OK);
  EXPECT_EQ(output, doubled);
  EXPECT_EQ(respool_run(nullptr, &layouts, &buffers, nullptr, nullptr), RESPOOL_INVALID_ARGUMENT);
}

TEST_F(CInterface, ReadsExactScales) {
  const Ints fractions{1, 1, 1, 1, 6, 3};
  op.sizes = {};
  op.scale_fractions = ints(fractions);
  --op.scale_fractions.size;
  expect_refusal(run(), "scale_fractions");
  ++op.scale_fractions.size;
  const Floats scales{1, 1, 2};
  op.scales = floats(scales);
  expect_refusal(run(), "both");
  op.scales = {};
  EXPECT_EQ(run(), RESPOOL_OK);
  EXPECT_EQ(output, doubled);
}

TEST_F(CInterface, TellsAZeroFromANumberThatIsNotGiven) {
  op = operator_of(RESPOOL_GLOBAL_LP_POOL);
  output_shape[2] = 1;
  const double zero = 0;
  op.p = &zero;
  expect_refusal(run(), "p ");
  op.p = nullptr;
  EXPECT_EQ(run(), RESPOOL_OK);
  EXPECT_FLOAT_EQ(output[0] * output[0], 1 + 4 + 16 + 64);
}

TEST_F(CInterface, ScalesAndShiftsChannels) {
  const Floats scale{3};
  const Floats bias{10};
  const std::int64_t axis = 0;
  op.channel_scale = floats(scale);
  op.channel_bias = floats(bias);
  op.channel_axis = &axis;
  EXPECT_EQ(run(), RESPOOL_OK) << error.message;
  EXPECT_EQ(output, (Floats{13, 13, 16, 16, 22, 22, 34, 34}));
}

TEST_F(CInterface, AListOfScalesNeverFallsOnAResizedAxis) {
  std::swap(input_shape[1], input_shape[2]);
  std::swap(output_shape[1], output_shape[2]);
  const Floats scales(8, 2);
  op.channel_scale = floats(scales);
  expect_refusal(run(), "channel_axis");
  const std::int64_t axis = 1;
  op.channel_axis = &axis;
  EXPECT_EQ(run(), RESPOOL_OK) << error.message;
  EXPECT_EQ(output, (Floats{2, 2, 4, 4, 8, 8, 16, 16}));
}

// Linear resizes of a picture of height, width and channels. The expected bytes are the libraries'
// own.
class CConventions : public CInterface {
 protected:
  Bytes resized(const Bytes& pixels, const Ints& shape, std::int64_t height, std::int64_t width) {
    const Ints axes{0, 1};
    const Ints sizes{height, width, shape[2]};
    Bytes result(static_cast<std::size_t>(height * width * shape[2]));
    op.mode = "linear";
    op.axes = ints(axes);
    op.sizes = {sizes.data(), axes.size()};
    layouts.input = {RESPOOL_UINT8, ints(shape), {}};
    layouts.output = {RESPOOL_UINT8, ints(sizes), {}};
    buffers.input = pixels.data();
    buffers.output = result.data();
    return run() == RESPOOL_OK ? result : Bytes{};
  }
};

TEST_F(CConventions, AlphaIsTrueFalseOrNotGiven) {
  const auto halved = [&] { return resized({200, 255, 100, 51}, {1, 2, 2}, 1, 1); };
  op.convention = "pillow";
  EXPECT_EQ(halved(), Bytes{});
  EXPECT_NE(std::string(error.message).find("alpha"), std::string::npos) << error.message;
  std::int32_t alpha = 1;
  op.alpha = &alpha;
  EXPECT_EQ(halved(), (Bytes{183, 153})) << error.message;
  alpha = 0;
  EXPECT_EQ(halved(), (Bytes{150, 153})) << error.message;
}

TEST_F(CConventions, Pillow12FoldsTheWidthFirst) {
  const auto shrunk = [&] { return resized({6, 5, 5, 9, 2, 8, 6, 0}, {4, 2, 1}, 1, 1); };
  op.convention = "pillow";
  EXPECT_EQ(shrunk(), Bytes{6}) << error.message;
  op.convention = "pillow12";
  EXPECT_EQ(shrunk(), Bytes{5}) << error.message;
}

TEST_F(CConventions, PyTorchRoundsAfterEachAxis) {
  const auto halved = [&] { return resized({0, 1, 0, 0}, {2, 2, 1}, 1, 1); };
  EXPECT_EQ(halved(), Bytes{0}) << error.message;
  op.convention = "pytorch";
  EXPECT_EQ(halved(), Bytes{1}) << error.message;
}

TEST_F(CInterface, RefusesNullPointers) {
  expect_refusal(respool_run(nullptr, &layouts, &buffers, nullptr, &error), "operator");
  expect_refusal(respool_run(&op, nullptr, &buffers, nullptr, &error), "layouts");
  expect_refusal(respool_run(&op, &layouts, nullptr, nullptr, &error), "buffers");
  expect_refusal(respool_plan_create(&op, &layouts, nullptr, nullptr, &error), "plan");
  expect_refusal(respool_plan_run(nullptr, &buffers, &error), "plan");
  expect_refusal(respool_output_shape(&op, ints(input_shape), nullptr, &error), "output_shape");
  op.axes = {nullptr, 3};
  expect_refusal(run(), "axes");
  EXPECT_EQ(respool_plan_task_count(nullptr) + respool_plan_scratch_size(nullptr), 0U);
  EXPECT_STREQ(respool_plan_target(nullptr), "");
  respool_plan_destroy(nullptr);
}

TEST_F(CInterface, RefusesUnknownKindsTypesAndStrings) {
  op.mode = "bilinear";
  expect_refusal(run(), "bilinear");
  op.mode = nullptr;
  execution.target = "mmx";
  expect_refusal(run(), "mmx");
  execution.target = nullptr;
  layouts.input.type = 99;
  expect_refusal(run(), "type");
  op.kind = 0;
  expect_refusal(run(), "kind");
}

TEST_F(CInterface, RefusesAnotherOperatorsAttribute) {
  op.ceil_mode = 1;
  expect_refusal(run(), "ceil_mode");
  const Ints two{2};
  op = operator_of(RESPOOL_MAX_UNPOOL);
  op.kernel_shape = op.dilations = ints(two);
  expect_refusal(run(), "dilations");
}

TEST_F(CInterface, ReadsNoMoreOfAnOverlongListThanItTakesToRefuseIt) {
  const Ints ones(respool::Dims::kCapacity, 1);
  op.sizes = {ones.data(), SIZE_MAX};
  expect_refusal(run(), "sizes");
}

TEST_F(CInterface, AcceptsANewerStructUnlessItUsesWhatIsNew) {
  struct {
    respool_operator op;
    std::int64_t added;
  } newer{op, 1};
  newer.op.struct_size = sizeof newer;
  expect_refusal(respool_run(&newer.op, &layouts, &buffers, nullptr, &error), "lacks",
                 RESPOOL_UNSUPPORTED);
  op.struct_size = 0;
  expect_refusal(run(), "struct_size");
  newer.added = 0;
  EXPECT_EQ(respool_run(&newer.op, &layouts, &buffers, nullptr, &error), RESPOOL_OK);
  EXPECT_EQ(output, doubled);
}

TEST_F(CInterface, RefusesLayoutsAndBuffersThatUseWhatIsNew) {
  for (const void*& entry : layouts.reserved) {
    entry = &layouts.input;
    expect_refusal(run(), "layouts sets a field", RESPOOL_UNSUPPORTED);
    entry = nullptr;
  }
  respool_plan* plan = nullptr;
  ASSERT_EQ(respool_plan_create(&op, &layouts, nullptr, &plan, &error), RESPOOL_OK);
  for (const void*& entry : buffers.reserved) {
    entry = input.data();
    expect_refusal(run(), "buffers sets a field", RESPOOL_UNSUPPORTED);
    expect_refusal(respool_plan_run(plan, &buffers, &error), "buffers sets a field",
                   RESPOOL_UNSUPPORTED);
    entry = nullptr;
  }
  respool_plan_destroy(plan);
}

TEST_F(CInterface, TakesCoordinatesOnlyToSample) {
  input_shape = {1, 1, 1, 4};
  output_shape = {1, 1, 1, 8};
  layouts.input.shape = ints(input_shape);
  layouts.output.shape = op.sizes = ints(output_shape);
  const Ints grid_shape{1, 1, 8, 2};
  const respool_layout grid{RESPOOL_FLOAT32, ints(grid_shape), {}};
  Ints shape(4);
  const auto sampled_shape = [&](respool_ints coordinates) {
    return respool_sampled_shape(&op, ints(input_shape), coordinates, shape.data(), &error);
  };
  layouts.coordinates = &grid;
  expect_refusal(run(), "coordinates");
  expect_refusal(sampled_shape(grid.shape), "coordinates");

  op = operator_of(RESPOOL_GRID_SAMPLE);
  expect_refusal(respool_output_shape(&op, ints(input_shape), shape.data(), &error), "grid");
  expect_refusal(sampled_shape({nullptr, 4}), "coordinates_shape");
  EXPECT_EQ(sampled_shape(grid.shape), RESPOOL_OK);
  EXPECT_EQ(shape, output_shape);

  expect_refusal(run(), "grid");
  const Floats centres{0.75, 0, 0.75, 0, 0.25, 0, 0.25, 0, -0.25, 0, -0.25, 0, -0.75, 0, -0.75, 0};
  buffers.coordinates = centres.data();
  layouts.coordinates = nullptr;
  expect_refusal(run(), "coordinates");
  layouts.coordinates = &grid;
  EXPECT_EQ(run(), RESPOOL_OK) << error.message;
  EXPECT_EQ(output, (Floats{8, 8, 4, 4, 2, 2, 1, 1}));
}

TEST_F(CInterface, HasTheVersionOfItsHeader) {
  EXPECT_EQ(respool_version(), std::to_string(RESPOOL_VERSION_MAJOR) + "." +
                                   std::to_string(RESPOOL_VERSION_MINOR) + "." +
                                   std::to_string(RESPOOL_VERSION_PATCH));
}

TEST_F(CInterface, RunsByTasksOnEveryTarget) {
  const respool::List<respool::Target> targets = respool::targets();
  EXPECT_EQ(respool_target(targets.size()), nullptr);
  for (std::size_t i = 0; i < targets.size(); ++i) {
    execution.target = respool_target(i);
    respool_plan* plan = nullptr;
    ASSERT_EQ(respool_plan_create(&op, &layouts, &execution, &plan, &error), RESPOOL_OK);
    EXPECT_STREQ(respool_plan_target(plan), respool::name(targets[i]));
    std::vector<std::byte> scratch(respool_plan_scratch_size(plan));
    output.assign(8, -1);
    expect_refusal(respool_plan_run_inline(plan, &buffers, nullptr, 1, &error), "scratch");
    for (std::size_t task = 0; task < respool_plan_task_count(plan); ++task) {
      EXPECT_EQ(respool_plan_run_task(plan, task, &buffers, scratch.data(), scratch.size(), &error),
                RESPOOL_OK);
    }
    EXPECT_EQ(output, doubled);
    respool_plan_destroy(plan);
  }
}

TEST_F(CInterface, GivesChannelsLastStrides) {
  Ints strides(4);
  EXPECT_EQ(respool_channels_last(ints({2, 3, 5, 7}), strides.data(), &error), RESPOOL_OK);
  EXPECT_EQ(strides, (Ints{105, 1, 21, 3}));
  expect_refusal(respool_channels_last(ints({2}), strides.data(), &error), "rank");
}

TEST_F(CInterface, NamesTheSameTypesAsCpp) {
  const std::array<std::pair<respool_type, const char*>, 15> types{
      {{RESPOOL_FLOAT32, "float32"},
       {RESPOOL_FLOAT64, "float64"},
       {RESPOOL_FLOAT16, "float16"},
       {RESPOOL_BFLOAT16, "bfloat16"},
       {RESPOOL_UINT8, "uint8"},
       {RESPOOL_INT8, "int8"},
       {RESPOOL_UINT16, "uint16"},
       {RESPOOL_INT16, "int16"},
       {RESPOOL_UINT32, "uint32"},
       {RESPOOL_INT32, "int32"},
       {RESPOOL_UINT64, "uint64"},
       {RESPOOL_INT64, "int64"},
       {RESPOOL_BOOLEAN, "bool"},
       {RESPOOL_COMPLEX64, "complex64"},
       {RESPOOL_COMPLEX128, "complex128"}}};
  for (const auto& [type, name] : types) {
    EXPECT_TRUE(std::string(respool::name(static_cast<respool::DataType>(type))).starts_with(name));
  }
  EXPECT_EQ(respool_element_size(RESPOOL_COMPLEX128), 16U);
  EXPECT_EQ(respool_element_size(-1), 0U);
}

}  // namespace
