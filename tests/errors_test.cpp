// A bad call is refused with a message that names the cause, and writes nothing.
#include <cmath>

#include "tests/suite.hpp"

namespace respool::test {
namespace {

using enum DataType;

constexpr Dims kShape{1, 3, 6, 8};
constexpr Dims kSizes{1, 3, 3, 4};
constexpr MaxPool kHalve{.kernel_shape = {2, 2}, .strides = {2, 2}};
constexpr auto kCrop = CoordinateMode::tf_crop_and_resize;

template <class Enum>
constexpr auto kNoSuch = static_cast<Enum>(99);

void expect_refused(const char* cause, const Operator& op, const Layouts& layouts,
                    StatusCode code = StatusCode::invalid_argument) {
  Case c{op, layouts, Tensor(layouts.input.type, layouts.input.shape)};
  if (layouts.indices) c.input_indices.resize(oracle::count(layouts.indices->shape));
  const Outcome outcome = Stage(c).run([&](const Buffers& buffers) {
    const Result<Plan> plan = Plan::create(op, layouts);
    return plan ? plan->run(buffers) : plan.status();
  });
  EXPECT_TRUE(fails_with(outcome.status, code, cause)) << describe(c);
  EXPECT_FALSE(outcome.stray_write) << describe(c);
}

// The shape query refuses a bad attribute too.
void expect_invalid(const char* cause, const Operator& op, const Dims& shape = kShape) {
  EXPECT_TRUE(fails_with(output_shape(op, shape).status(), StatusCode::invalid_argument, cause))
      << describe(op);
  Layouts layouts{{float32, shape}, {float32, kSizes}};
  if (std::holds_alternative<MaxUnpool>(op)) layouts.indices = Layout{int64, shape};
  expect_refused(cause, op, layouts);
}

TEST(Errors, ResizeLengths) {
  expect_invalid("sizes", Resize{});
  expect_invalid("scales", Resize{.sizes = kSizes, .scales = {1, 1, 2, 2}});
  expect_invalid("sizes", Resize{.sizes = {3, 4}});
  expect_invalid("sizes", Resize{.sizes = {1, 3, -7, 4}});
  expect_invalid("-7", Resize{.sizes = {1, 3, -7, 4}});
  expect_invalid("sizes", Resize{.sizes = std::vector<std::int64_t>(40, 1)});
  expect_invalid("scales", Resize{.scales = {2, 2}});
  for (const Scale scale :
       {Scale(0), Scale(-2), Scale(NAN), Scale(INFINITY), Scale(1, 0), Scale(0, 1), Scale(-1, 2)}) {
    expect_invalid("scales", Resize{.scales = {1, 1, 1, scale}});
  }
  expect_invalid("axes", Resize{.sizes = {3}, .axes = {4}});
  expect_invalid("axes", Resize{.sizes = {3}, .axes = {-5}});
  expect_invalid("axes", Resize{.sizes = {3, 3}, .axes = {2, -2}});
  expect_invalid("output_shape", Resize{.scales = {1, 1, 2, 2}, .output_shape = {1, 3, 12, 18}});
  expect_invalid("output_shape", Resize{.scales = {1, 1, 2, 2}, .output_shape = {12, 16}});
  expect_invalid("0", Resize{.sizes = kSizes}, {1, 3, 0, 8});
}

TEST(Errors, ResizeOptions) {
  expect_invalid("antialias", Resize{.sizes = kSizes, .antialias = true});
  expect_invalid(
      "keep_aspect_ratio_policy",
      Resize{.scales = {1, 1, 2, 2}, .keep_aspect_ratio_policy = AspectPolicy::not_larger});
  expect_invalid("cubic_coeff_a",
                 Resize{.sizes = kSizes, .mode = ResizeMode::cubic, .cubic_coeff_a = NAN});
  for (const List<float>& roi : {List<float>{0}, {0, 0, 1, 1}, {0, NAN}, {-INFINITY, 1}}) {
    expect_invalid(
        "roi",
        Resize{.sizes = {3}, .axes = {2}, .coordinate_transformation_mode = kCrop, .roi = roi});
  }
}

TEST(Errors, LanczosAndArea) {
  for (const std::int64_t radius : {-3, 0, 1, 9}) {
    expect_invalid("lanczos_radius",
                   Resize{.sizes = kSizes, .mode = ResizeMode::lanczos, .lanczos_radius = radius});
  }
  expect_invalid("area needs half_pixel",
                 Resize{.sizes = kSizes,
                        .mode = ResizeMode::area,
                        .coordinate_transformation_mode = CoordinateMode::asymmetric});
}

TEST(Errors, BoxAndCrop) {
  for (const List<float>& box : {List<float>{0},
                                 {0, 0, 1, 1},
                                 {-1, 3},
                                 {3, 3},
                                 {4, 2},
                                 {0, 6.5F},
                                 {0, NAN},
                                 {0, INFINITY},
                                 {0, 1e-20F}}) {
    expect_invalid("box", Resize{.sizes = {3}, .axes = {2}, .box = box});
  }
  expect_invalid("box", Resize{.scales = {2}, .axes = {2}, .box = {1, 3}});
  expect_invalid(
      "box",
      Resize{.sizes = {3}, .axes = {2}, .coordinate_transformation_mode = kCrop, .box = {1, 3}});
  expect_invalid("box", Resize{.sizes = {3},
                               .axes = {2},
                               .keep_aspect_ratio_policy = AspectPolicy::not_larger,
                               .box = {1, 3}});
  for (const Dims& crop : {Dims{0}, {0, 0, 1, 1}, {2, 1}, {INT64_MIN, 0}}) {
    expect_invalid("crop", Resize{.sizes = {3}, .axes = {2}, .crop = crop});
  }
  for (const Dims& crop : {Dims{0, INT64_MAX}, {-INT32_MAX, 1}}) {
    const Resize op{.sizes = {3}, .axes = {2}, .crop = crop};
    EXPECT_TRUE(fails_with(output_shape(op, kShape).status(), StatusCode::unsupported, "crop"));
  }
}

TEST(Errors, WhatAPictureLibrarySettles) {
  for (const Convention library : {Convention::pillow, Convention::pillow12, Convention::opencv}) {
    const auto expect_settled = [&](const char* cause, Resize op) {
      if (op.sizes.empty() && op.scales.empty()) op.sizes = kSizes;
      op.mode = ResizeMode::cubic;
      op.convention = library;
      expect_invalid(cause, op);
    };
    expect_settled("coordinate_transformation_mode", {.coordinate_transformation_mode = kCrop});
    expect_settled("nearest_mode", {.nearest_mode = NearestMode::floor});
    expect_settled("antialias", {.antialias = true});
    expect_settled("exclude_outside", {.exclude_outside = true});
    expect_settled("cubic_coeff_a", {.cubic_coeff_a = -0.5F});
    expect_settled("lanczos_radius", {.lanczos_radius = 4});
    if (library != Convention::opencv) expect_settled("scales", {.scales = {1, 1, 2, 2}});
    expect_settled("a height and a width", {.sizes = {1, 2, 3, 4}});
    expect_settled("a height and a width", {.sizes = {3}, .axes = {2}});
    expect_invalid("convention", MaxUnpool{.kernel_shape = {2, 2}, .convention = library});
  }
}

TEST(Errors, AlphaIsNeverGuessed) {
  Resize op{.sizes = {3, 4},
            .axes = {0, 1},
            .mode = ResizeMode::linear,
            .convention = Convention::pillow};
  for (const std::int64_t channels : {2, 4}) {
    expect_refused("alpha", op, {{uint8, {6, 8, channels}}, {uint8, {3, 4, channels}}});
  }
  op.alpha = true;
  expect_refused("2 or 4 channels", op, {{uint8, {6, 8, 3}}, {uint8, {3, 4, 3}}});
  op.axes = {1, 2};
  expect_refused("channel_axis", op, {{uint8, {4, 6, 8}}, {uint8, {4, 3, 4}}});
  expect_invalid("alpha", Resize{.sizes = kSizes, .alpha = true});
}

TEST(Errors, TheDefaultChannelAxisIsNeverOneThatIsResized) {
  const std::array three{1.0F, 2.0F, 3.0F};
  for (const std::int64_t height : {6, 3}) {
    const Layouts layouts{{uint8, {3, height, 6}}, {float32, {3, 3, 3}}};
    expect_refused("channel_axis", Resize{.sizes = {3, 3}, .axes = {1, 2}, .channel_scale = three},
                   layouts);
    expect_refused("channel_axis", Resize{.sizes = {3, 3}, .axes = {1, 2}, .channel_bias = three},
                   layouts);
  }
}

TEST(Errors, MessagesGiveTheRemedy) {
  expect_invalid("name them in axes", Resize{.sizes = {3, 4}});
  expect_invalid("name them in axes", Resize{.scales = {2, 2}});
  const std::array two{1.0F, 2.0F};
  expect_refused("channel_axis", Resize{.sizes = kSizes, .channel_scale = two},
                 {{uint8, kShape}, {float32, kSizes}});
  for (const auto& [given, meant] : {std::pair{"bilinear", "try linear"},
                                     {"BICUBIC", "try cubic"},
                                     {"INTER_AREA", "try area"}}) {
    EXPECT_TRUE(fails_with(parse<ResizeMode>(given).status(), StatusCode::invalid_argument, meant));
  }
}

TEST(Errors, ValuesOutsideAnEnum) {
  expect_invalid("mode", Resize{.sizes = kSizes, .mode = kNoSuch<ResizeMode>});
  expect_invalid(
      "coordinate_transformation_mode",
      Resize{.sizes = kSizes, .coordinate_transformation_mode = kNoSuch<CoordinateMode>});
  expect_invalid("nearest_mode", Resize{.sizes = kSizes, .nearest_mode = kNoSuch<NearestMode>});
  expect_invalid("keep_aspect_ratio_policy",
                 Resize{.sizes = kSizes, .keep_aspect_ratio_policy = kNoSuch<AspectPolicy>});
  expect_invalid("convention", Resize{.sizes = kSizes, .convention = kNoSuch<Convention>});
  expect_invalid("convention",
                 MaxUnpool{.kernel_shape = {2, 2}, .convention = kNoSuch<Convention>});
  expect_invalid("auto_pad", MaxPool{.kernel_shape = {2, 2}, .auto_pad = kNoSuch<AutoPad>});
  EXPECT_TRUE(
      fails_with(Plan::create(kHalve, {{kNoSuch<DataType>, kShape}, {float32, kSizes}}).status(),
                 StatusCode::invalid_argument, "type"));
}

template <class Pool>
void expect_windows_checked() {
  expect_invalid("kernel_shape", Pool{});
  expect_invalid("kernel_shape", Pool{.kernel_shape = {2}});
  expect_invalid("kernel_shape", Pool{.kernel_shape = {2, 0}});
  expect_invalid("strides", Pool{.kernel_shape = {2, 2}, .strides = {2}});
  expect_invalid("strides", Pool{.kernel_shape = {2, 2}, .strides = {0, 1}});
  expect_invalid("-3", Pool{.kernel_shape = {2, 2}, .strides = {1, -3}});
  expect_invalid("pads", Pool{.kernel_shape = {2, 2}, .pads = {1, 1}});
  expect_invalid("pads", Pool{.kernel_shape = {2, 2}, .pads = {0, 0, 0, -1}});
  expect_invalid("output_shape", Pool{.kernel_shape = {2, 2}, .output_shape = {5, 7}});
  expect_invalid("shape", Pool{.kernel_shape = {2}}, {3, 6});
  if constexpr (!std::is_same_v<Pool, MaxUnpool>) {
    expect_invalid("kernel_shape", Pool{.kernel_shape = {2, 10}});
    expect_invalid("dilations", Pool{.kernel_shape = {2, 2}, .dilations = {1}});
    expect_invalid("dilations", Pool{.kernel_shape = {2, 2}, .dilations = {1, 0}});
    expect_invalid("auto_pad",
                   Pool{.kernel_shape = {2, 2}, .pads = {0, 1, 0, 0}, .auto_pad = AutoPad::valid});
    expect_invalid("output_shape", Pool{.kernel_shape = {2, 2}, .output_shape = {1, 3, 5, 9}});
    expect_invalid("output_shape", Pool{.kernel_shape = {2, 2}, .output_shape = {1, 4, 5, 7}});
    expect_invalid("shape", Pool{.kernel_shape = {2}, .pads = {1, 1}}, {1, 3, 0});
  }
}

TEST(Errors, Windows) {
  expect_windows_checked<MaxPool>();
  expect_windows_checked<AveragePool>();
  expect_windows_checked<LpPool>();
  expect_windows_checked<MaxUnpool>();
}

TEST(Errors, PoolOptions) {
  expect_invalid("storage_order", MaxPool{.kernel_shape = {2, 2}, .storage_order = 2});
  for (const double p : {0.0, -1.0, std::nan("")}) {
    expect_invalid("p ", LpPool{.kernel_shape = {2, 2}, .p = p});
    expect_invalid("p ", GlobalLpPool{p});
  }
  expect_invalid("output_size", AdaptiveMaxPool{});
  expect_invalid("output_size", AdaptiveMaxPool{{2, 2, 2}});
  expect_invalid("output_size", AdaptiveAveragePool{{2, -1}});
  expect_invalid("shape", GlobalAveragePool{}, {1, 3, 0, 8});
  expect_invalid("shape", AdaptiveMaxPool{{2, 2}}, {1, 3, 6, 0});
  expect_invalid("output_shape", MaxUnpool{.kernel_shape = {2, 2},
                                           .output_shape = {1, 3, 6, 9},
                                           .convention = Convention::onnx});
}

TEST(Errors, Quantization) {
  const Layouts bytes{{uint8, kShape}, {uint8, {1, 3, 1, 1}}};
  for (const float scale : {0.0F, -1.0F, NAN, INFINITY}) {
    expect_refused("x_scale", GlobalAveragePool{Quantization{.x_scale = scale}}, bytes);
    expect_refused("y_scale", GlobalAveragePool{Quantization{.y_scale = scale}}, bytes);
  }
  expect_refused("x_zero_point", GlobalAveragePool{Quantization{.x_zero_point = 256}}, bytes);
  expect_refused("y_zero_point", GlobalAveragePool{Quantization{.y_zero_point = -1}}, bytes);
  expect_refused("quantization", GlobalAveragePool{Quantization{}},
                 {{float32, kShape}, {float32, {1, 3, 1, 1}}});
}

TEST(Errors, Fusion) {
  const std::array<float, 2> two{1, 2};
  const std::array<float, 3> three{1, 2, 3};
  const Layouts layouts{{uint8, kShape}, {float32, kSizes}};
  expect_refused("channel_scale", Resize{.sizes = kSizes, .channel_scale = two}, layouts);
  expect_refused("channel_bias", Resize{.sizes = kSizes, .channel_bias = two}, layouts);
  expect_refused("channel_axis", Resize{.sizes = kSizes, .channel_scale = three, .channel_axis = 4},
                 layouts);
  expect_refused("int16", Resize{.sizes = kSizes, .channel_scale = three},
                 {{uint8, kShape}, {int16, kSizes}});
}

TEST(Errors, Layouts) {
  const Layout input{float32, kShape};
  const Layout output{float32, kSizes};
  expect_refused("shape", kHalve, {input, {float32, {1, 3, 3, 5}}});
  expect_refused("shape", kHalve, {input, {float32, {3, 3, 4}}});
  expect_refused("type", kHalve, {input, {float16, kSizes}});
  expect_refused("type", Resize{.sizes = kSizes}, {input, {uint8, kSizes}});
  expect_refused("indices", kHalve, {input, output, Layout{int32, kSizes}});
  expect_refused("indices", kHalve, {input, output, Layout{int64, kShape}});
  expect_refused("indices", Resize{.sizes = kSizes}, {input, output, Layout{int64, kSizes}});
  const MaxUnpool unpool{.kernel_shape = {2, 2}, .strides = {2, 2}};
  expect_refused("indices", unpool, {output, input});
  expect_refused("indices", unpool, {output, input, Layout{int64, kShape}});
  for (const auto& [cause, layout] : {std::pair{"strides", Layout{float32, kShape, {8, 1}}},
                                      std::pair{"shape", Layout{float32, {1, -3, 6, 8}}}}) {
    EXPECT_TRUE(fails_with(Plan::create(kHalve, {layout, output}).status(),
                           StatusCode::invalid_argument, cause));
  }
}

TEST(Errors, TypesThatAnOperatorLacks) {
  const auto expect_unsupported = [](const Operator& op, DataType type) {
    expect_refused(name(type), op, {{type, kShape}, {type, kSizes}}, StatusCode::unsupported);
  };
  for (const DataType type : {complex64, complex128}) expect_unsupported(kHalve, type);
  for (const DataType type : {int32, uint64, boolean, complex64}) {
    expect_unsupported(AdaptiveAveragePool{{3, 4}}, type);
  }
  for (const DataType type : {uint8, int8, int32}) {
    expect_unsupported(LpPool{.kernel_shape = {2, 2}, .strides = {2, 2}}, type);
  }
  for (const DataType type : {boolean, complex64, complex128}) {
    expect_unsupported(Resize{.sizes = kSizes, .mode = ResizeMode::linear}, type);
  }
}

TEST(Errors, AWindowWithTooManyAxesSuggestsAMissingOne) {
  const Layouts layouts{{float32, {1, 2, 4}}, {float32, {1, 1, 2}}};
  expect_refused("a batch or channel axis may be missing", kHalve, layouts);
  expect_refused("a batch or channel axis may be missing", AdaptiveAveragePool{{1, 2}}, layouts);
}

TEST(Errors, AnUnpoolIndexOutOfRangeWritesNothing) {
  Case c = dense_case(MaxUnpool{.kernel_shape = {2}, .strides = {2}}, noise(float32, {1, 2, 3}));
  c.layouts.indices = Layout{int64, c.input.shape};
  const Result<Plan> plan = Plan::create(c.op, c.layouts);
  ASSERT_TRUE(plan) << plan.status().message();
  EXPECT_EQ(plan->task_count(), 1U);
  for (const std::int64_t index : Dims{-1, 12, (1LL << 32) + 3, INT64_MAX, INT64_MIN}) {
    c.input_indices = {0, 2, 4, 6, 8, index};
    Stage stage(c);
    for (const Outcome& outcome : {stage.run_threaded(*plan), stage.run_shuffled(*plan)}) {
      EXPECT_TRUE(fails_with(outcome.status, StatusCode::invalid_argument, std::to_string(index)));
      EXPECT_FALSE(outcome.stray_write);
    }
  }
}

}  // namespace
}  // namespace respool::test
