// One plain struct per operator, with ONNX's attribute names and defaults. An empty list is an
// attribute that was not given. docs/semantics.md says what each one computes.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>
#include <variant>

#include "respool/export.h"
#include "respool/list.hpp"
#include "respool/status.hpp"
#include "respool/target.hpp"
#include "respool/tensor.hpp"

namespace respool {

// Whom to follow. `onnx` covers where ONNX's reference contradicts the frameworks that models come
// from. The others name a library, and give its result or refuse the call. `pillow` is Pillow 13
// and later, and `pillow12` is the releases before.
enum class Convention { frameworks, onnx, pillow, opencv, pillow12, pytorch };

enum class ResizeMode { nearest, linear, cubic, lanczos, area };

enum class CoordinateMode {
  half_pixel,
  half_pixel_symmetric,
  pytorch_half_pixel,
  asymmetric,
  tf_half_pixel_for_nn,
  align_corners,
  tf_crop_and_resize,
};

// `legacy` rounds down when enlarging and up when shrinking, as Resize-10 and Upsample do.
enum class NearestMode { round_prefer_floor, round_prefer_ceil, floor, ceil, legacy };

enum class AspectPolicy { stretch, not_larger, not_smaller };

// Spelled NOTSET, SAME_UPPER, SAME_LOWER and VALID by parse() and name(), as in ONNX.
enum class AutoPad { notset, same_upper, same_lower, valid };

enum class RoiMode { avg, max };

enum class RoiCoordinateMode { half_pixel, output_half_pixel };

// parse() also reads "bilinear" and "bicubic", as opset 16 and PyTorch spell them.
enum class GridMode { linear, nearest, cubic };

enum class PaddingMode { zeros, border, reflection };

enum class YuvMatrix { bt601, bt709, bt2020 };

enum class YuvRange { limited, full };

// Where a chroma sample lies across the width: on the first of its two luma samples, or between
// them.
enum class ChromaLocation { left, center };

// parse<ResizeMode>("linear") reads ONNX's string; a failure lists the accepted ones. It is
// defined for the enums above, DataType and Target.
template <class Enum>
RESPOOL_API Result<Enum> parse(std::string_view text) noexcept;

// The string that parse() reads, or "" for a value outside the enum.
template <class Enum>
[[nodiscard]] RESPOOL_API const char* name(Enum value) noexcept;

// A float32 as a model stores it, or an exact fraction: `0.6F` or `Scale(3, 5)`.
struct Scale {
  constexpr Scale() noexcept = default;
  template <class Number>
  requires std::is_arithmetic_v<Number>
  constexpr Scale(Number scale) noexcept
      : value(static_cast<float>(scale)),
        float64(std::is_same_v<Number, float> ? 0 : static_cast<double>(scale)) {}
  constexpr Scale(std::int64_t top, std::int64_t bottom) noexcept
      : is_fraction(true), numerator(top), denominator(bottom) {}

  float value = 1;
  // Zero unless it was given with more digits, which only OpenCV's and PyTorch's conventions use.
  double float64 = 0;
  bool is_fraction = false;
  std::int64_t numerator = 1;
  std::int64_t denominator = 1;
};

struct Resize {
  // Exactly one of `sizes` and `scales`, with an entry for each of `axes` (by default, all).
  Dims sizes{};
  List<Scale> scales{};
  Dims axes{};
  ResizeMode mode = ResizeMode::nearest;
  CoordinateMode coordinate_transformation_mode = CoordinateMode::half_pixel;
  NearestMode nearest_mode = NearestMode::round_prefer_floor;
  bool antialias = false;
  bool exclude_outside = false;
  float cubic_coeff_a = -0.75F;
  AspectPolicy keep_aspect_ratio_policy = AspectPolicy::stretch;
  // All starts, then all ends. Only tf_crop_and_resize reads it; empty means the whole input.
  List<float> roi{};
  double extrapolation_value = 0;
  // With `scales`: the shape that the host inferred, within one of respool's on each axis.
  Dims output_shape{};
  Convention convention = Convention::frameworks;
  // An output of a float type, int8 or uint8 receives `result * channel_scale[c] +
  // channel_bias[c]`, and may then differ from the input in type. Each has no entry, one, or one
  // per channel. Both borrow their values, which must outlive every call that takes this struct.
  // A plan keeps its own copy.
  std::span<const float> channel_scale{};
  std::span<const float> channel_bias{};
  // If it is not given, it is axis 1, provided that axis is not resized.
  std::optional<std::int64_t> channel_axis{};
  std::int64_t lanczos_radius = 3;
  // These list all starts, then all ends, over `axes`. `box` is the part of the input to resize, in
  // pixel edges. `crop` is the part of the result to return, and where it reaches outside that,
  // the output gets `extrapolation_value`.
  List<float> box{};
  Dims crop{};
  // Whether the last channel is alpha, by which Pillow weighs the colours. Its conventions need
  // this for uint8 pixels of 2 or 4 channels.
  std::optional<bool> alpha{};
  // Instead of `extrapolation_value`: one for each step of `channel_axis`. It borrows its values.
  std::span<const double> extrapolation_values{};
  // Each of these gives labels in place of the resized values. `argmax` gives the index along
  // `channel_axis` of the greatest, in any integer type, and that axis has length 1 in the output.
  // `threshold` gives whether a value exceeds it, as bool or uint8.
  bool argmax = false;
  std::optional<double> threshold{};
};

// Resizes the three planes of a video frame, and converts them to RGB of shape [3, height, width]
// on a scale of 0 to 255. The lists are over the height and the width, and the attributes that
// Resize also has mean the same here. The output has a float type, int8 or uint8.
struct ResizeYuv {
  // Neither has a default, since a wrong guess would tint the picture.
  std::optional<YuvMatrix> matrix{};
  std::optional<YuvRange> range{};
  Dims sizes{};  // By default, the frame's own.
  ResizeMode mode = ResizeMode::nearest;
  NearestMode nearest_mode = NearestMode::round_prefer_floor;
  bool antialias = false;
  bool exclude_outside = false;
  float cubic_coeff_a = -0.75F;
  std::int64_t lanczos_radius = 3;
  List<float> box{};
  Dims crop{};
  double extrapolation_value = 0;
  std::span<const double> extrapolation_values{};
  std::span<const float> channel_scale{};
  std::span<const float> channel_bias{};
  ChromaLocation chroma_location = ChromaLocation::left;
  // How many low bits of a sample hold its value. By default all do, which also suits P010.
  std::optional<std::int64_t> bits{};
};

// In the windowed operators `pads` lists all beginnings, then all ends, and `output_shape` is the
// whole shape that the host inferred, within one of respool's on each spatial axis.
struct MaxPool {
  Dims kernel_shape{};
  Dims strides{};
  Dims pads{};
  Dims dilations{};
  AutoPad auto_pad = AutoPad::notset;
  bool ceil_mode = false;
  std::int64_t storage_order = 0;
  Dims output_shape{};
};

// real = scale * (stored - zero_point), for 8-bit input `x` and output `y`.
struct Quantization {
  float x_scale = 1;
  std::int32_t x_zero_point = 0;
  float y_scale = 1;
  std::int32_t y_zero_point = 0;
};

struct AveragePool {
  Dims kernel_shape{};
  Dims strides{};
  Dims pads{};
  Dims dilations{};
  AutoPad auto_pad = AutoPad::notset;
  bool ceil_mode = false;
  bool count_include_pad = false;
  Dims output_shape{};
  std::optional<Quantization> quantization{};
};

struct LpPool {
  Dims kernel_shape{};
  Dims strides{};
  Dims pads{};
  Dims dilations{};
  AutoPad auto_pad = AutoPad::notset;
  bool ceil_mode = false;
  double p = 2;
  Dims output_shape{};
};

struct GlobalMaxPool {};

struct GlobalAveragePool {
  std::optional<Quantization> quantization{};
};

struct GlobalLpPool {
  double p = 2;
};

// `output_size` has one entry per spatial axis.
struct AdaptiveMaxPool {
  Dims output_size{};
};

struct AdaptiveAveragePool {
  Dims output_size{};
  std::optional<Quantization> quantization{};
};

struct MaxUnpool {
  Dims kernel_shape{};
  Dims strides{};
  Dims pads{};
  // The whole shape, batch and channels included.
  Dims output_shape{};
  Convention convention = Convention::frameworks;
};

// These two sample their input at coordinates that are data: `rois` of shape [boxes, 4], or a
// `grid` of shape [N, spatial..., 2 or 3].
struct RoiAlign {
  RoiMode mode = RoiMode::avg;
  std::int64_t output_height = 1;
  std::int64_t output_width = 1;
  std::int64_t sampling_ratio = 0;
  double spatial_scale = 1;
  RoiCoordinateMode coordinate_transformation_mode = RoiCoordinateMode::half_pixel;
};

struct GridSample {
  GridMode mode = GridMode::linear;
  PaddingMode padding_mode = PaddingMode::zeros;
  bool align_corners = false;
};

using Operator = std::variant<Resize, MaxPool, AveragePool, LpPool, GlobalMaxPool,
                              GlobalAveragePool, GlobalLpPool, AdaptiveMaxPool, AdaptiveAveragePool,
                              MaxUnpool, RoiAlign, GridSample, ResizeYuv>;

// Checks the attributes and returns the output's shape. It allocates nothing. The input of
// ResizeYuv is its Y plane.
RESPOOL_API Result<Dims> output_shape(const Operator& op, const Dims& input_shape) noexcept;

// The same for RoiAlign and GridSample.
RESPOOL_API Result<Dims> sampled_shape(const Operator& op, const Dims& input_shape,
                                       const Dims& coordinates_shape) noexcept;

}  // namespace respool
