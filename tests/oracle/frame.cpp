// Resizes each plane of a video frame, and converts the colours as the standards define them.
#include <algorithm>
#include <array>
#include <cmath>

#include "tests/oracle/resize_axis.hpp"

namespace respool::oracle {
namespace {

using Colour = std::array<double, 3>;

Resize luma_resize(const ResizeYuv& op, const Dims& luma_shape) {
  require(op.matrix && op.range, "a frame has a matrix and a range");
  require(luma_shape.size() == 2, "a plane has two axes");
  return {.sizes = op.sizes.empty() ? luma_shape : op.sizes,
          .mode = op.mode,
          .nearest_mode = op.nearest_mode,
          .antialias = op.antialias,
          .exclude_outside = op.exclude_outside,
          .cubic_coeff_a = op.cubic_coeff_a,
          .extrapolation_value = op.extrapolation_value,
          .lanczos_radius = op.lanczos_radius,
          .box = op.box,
          .crop = op.crop,
          .extrapolation_values = op.extrapolation_values};
}

// Chroma sample k lies at luma position 2k + site, so luma position x is (x - site)/2 among them.
// An axis's origin is a pixel's edge, which is half a sample before that position.
ResizeAxis halved(ResizeAxis axis, const Rational& site) {
  const Rational half(1, 2);
  axis.n = (axis.n + 1) / 2;
  axis.s = axis.s * 2;
  axis.origin = (axis.origin - half - site) / 2 + half;
  // As under any box, the scale is no longer the ratio of the lengths.
  axis.box.emplace();
  return axis;
}

std::vector<Windows> plane_windows(const ResizeYuv& op, const Dims& luma_shape, const Dims& shape) {
  const Resize resize = luma_resize(op, luma_shape);
  std::vector<ResizeAxis> axes = resize_axes(resize, luma_shape);
  require(shape.size() == 2, "a plane has two axes");
  std::vector<Windows> windows;
  for (std::size_t axis = 0; axis < 2; ++axis) {
    if (shape[axis] != luma_shape[axis]) {
      const bool left = axis == 1 && op.chroma_location == ChromaLocation::left;
      axes[axis] = halved(axes[axis], left ? 0 : Rational(1, 2));
      require(shape[axis] == axes[axis].n, "a chroma axis is whole or halved");
    }
    windows.push_back(resize_windows(resize, axes[axis]));
  }
  return windows;
}

// The shares of red and of blue in luma.
std::array<double, 2> luma_shares(YuvMatrix matrix) {
  switch (matrix) {
    case YuvMatrix::bt601:
      return {0.299, 0.114};
    case YuvMatrix::bt709:
      return {0.2126, 0.0722};
    case YuvMatrix::bt2020:
      return {0.2627, 0.0593};
  }
  throw Invalid("matrix is in its enum");
}

// ITU-T H.273's equations, solved for red, green and blue.
Colour to_rgb(const ResizeYuv& op, int bits, const Colour& yuv) {
  const double codes = std::ldexp(1, bits);
  const bool full = *op.range == YuvRange::full;
  const double luma = full ? yuv[0] / (codes - 1) : (yuv[0] * 256 / codes - 16) / 219;
  const auto difference = [&](double code) {
    return full ? (code - codes / 2) / (codes - 1) : (code * 256 / codes - 128) / 224;
  };
  const auto [kr, kb] = luma_shares(*op.matrix);
  const double blue = luma + 2 * (1 - kb) * difference(yuv[1]);
  const double red = luma + 2 * (1 - kr) * difference(yuv[2]);
  const double green = (luma - kr * red - kb * blue) / (1 - kr - kb);
  return {255 * red, 255 * green, 255 * blue};
}

void check_types_and_lists(const ResizeYuv& op, const Planes& planes, DataType output_type) {
  const DataType type = planes[0]->type;
  require(type == DataType::uint8 || type == DataType::uint16, "samples are uint8 or uint16");
  require(planes[1]->type == type && planes[2]->type == type, "the planes have one type");
  const std::int64_t bits = op.bits.value_or(8);
  require(bits >= 8 && bits <= (type == DataType::uint8 ? 8 : 16), "the bits fit a sample");
  const bool scaled = !op.channel_scale.empty() || !op.channel_bias.empty();
  require(is_float(output_type) || output_type == DataType::uint8 ||
              (scaled && output_type == DataType::int8),
          "a frame becomes floats or bytes");
  for (const std::size_t entries :
       {op.channel_scale.size(), op.channel_bias.size(), op.extrapolation_values.size()}) {
    require(entries <= 1 || entries == 3, "an entry per channel");
  }
}

}  // namespace

Dims frame_shape(const ResizeYuv& op, const Dims& luma_shape) {
  const Dims plane = resize_shape(luma_resize(op, luma_shape), luma_shape);
  return {3, plane[0], plane[1]};
}

void check_decided(const ResizeYuv& op, const Dims& y, const Dims& u, const Dims& v) {
  for (const Dims& plane : {y, u, v}) plane_windows(op, y, plane);
}

Answer frame_answer(const ResizeYuv& op, const Planes& planes, DataType output_type) {
  const Dims& luma_shape = planes[0]->shape;
  Answer result{.shape = frame_shape(op, luma_shape)};
  check_types_and_lists(op, planes, output_type);
  const std::int64_t pixels = result.shape[1] * result.shape[2];
  if (pixels == 0) return result;

  std::vector<Windows> windows;
  std::array<std::vector<double>, 3> resized;
  for (std::size_t p = 0; p < 3; ++p) {
    windows = plane_windows(op, luma_shape, planes[p]->shape);
    resized[p] = planes[p]->values();
    interpolate(planes[p]->shape, windows, resized[p]);
  }
  const Resize resize = luma_resize(op, luma_shape);
  const auto bits = static_cast<int>(op.bits.value_or(8 * planes[0]->width));
  // Unscaled bytes spend half of their one level on rounding.
  const bool levels = !is_float(output_type) && op.channel_scale.empty() && op.channel_bias.empty();
  const double error = (levels ? 0.5 : 1) - 1e-9;
  for (std::int64_t c = 0; c < 3; ++c) {
    const double scale = channel_entry(op.channel_scale, c, 1);
    const double bias = channel_entry(op.channel_bias, c, 0);
    const double padding = extrapolation_of(resize, c);
    if (std::isnan(padding) || !(std::abs(scale) + std::abs(bias) < 1e30)) {
      throw Undecided("a colour is not finite");
    }
    for (std::int64_t i = 0; i < pixels; ++i) {
      const bool outside =
          windows[0][i / result.shape[2]].empty() || windows[1][i % result.shape[2]].empty();
      const double level =
          outside ? padding : to_rgb(op, bits, {resized[0][i], resized[1][i], resized[2][i]})[c];
      result.values.push_back(std::clamp(level, 0.0, 255.0) * scale + bias);
      result.own_slack.push_back((outside ? 1e-3 : error) * std::abs(scale));
    }
  }
  // A scale and a bias are applied in float32.
  result.relative_slack = 0x1p-23;
  return result;
}

}  // namespace respool::oracle
