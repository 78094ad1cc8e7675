#include "tables/frames.hpp"

#include <cmath>
#include <numeric>

#include "tables/checks.hpp"
#include "tables/resize.hpp"
#include "tables/resize_tables.hpp"
#include "tables/types.hpp"

namespace respool {
namespace {

constexpr std::size_t kWidthAxis = 1;

// The resize of the Y plane. Its lists are for the output's channels.
Resize as_resize(const ResizeYuv& op, const Dims& luma_shape) {
  return {.sizes = op.sizes.empty() ? luma_shape : op.sizes,
          .axes = {0, 1},
          .mode = op.mode,
          .nearest_mode = op.nearest_mode,
          .antialias = op.antialias,
          .exclude_outside = op.exclude_outside,
          .cubic_coeff_a = op.cubic_coeff_a,
          .extrapolation_value = op.extrapolation_value,
          .channel_scale = op.channel_scale,
          .channel_bias = op.channel_bias,
          .channel_axis = 0,
          .lanczos_radius = op.lanczos_radius,
          .box = op.box,
          .crop = op.crop,
          .extrapolation_values = op.extrapolation_values};
}

Status read_luma(const ResizeYuv& op, const Dims& luma_shape, ResizeAxes& axes, Dims& shape) {
  if (!op.matrix) {
    return invalid(
        "matrix is not given, but must be bt601, bt709 or bt2020, as the video's metadata says");
  }
  if (!op.range) {
    return invalid("range is not given, but must be limited or full, as the video's metadata says");
  }
  RESPOOL_TRY(check_enum("matrix", *op.matrix));
  RESPOOL_TRY(check_enum("range", *op.range));
  RESPOOL_TRY(check_enum("chroma_location", op.chroma_location));
  if (luma_shape.size() != 2) {
    return invalid("y shape is %s, but must be [height, width]", Text(luma_shape).c_str());
  }
  RESPOOL_TRY(read_resize_axes(as_resize(op, luma_shape), luma_shape, axes));
  shape = {3, axes[0].crop_end - axes[0].crop_begin, axes[1].crop_end - axes[1].crop_begin};
  return {};
}

Status check_chroma(const char* what, const std::optional<Layout>& plane, const Layout& luma) {
  if (!plane) return invalid("%s is missing, but ResizeYuv needs all three planes", what);
  if (plane->type != luma.type) {
    return invalid("%s type is %s, but must be y's, %s", what, name(plane->type), name(luma.type));
  }
  const Dims halved{ceil_div(luma.shape[0], 2), ceil_div(luma.shape[1], 2)};
  const auto fits = [&](int axis) {
    return plane->shape[axis] == luma.shape[axis] || plane->shape[axis] == halved[axis];
  };
  if (plane->shape.size() == 2 && fits(0) && fits(1)) return {};
  return invalid(
      "%s shape is %s, but on each axis it must be as long as y's, %s, or as its half, %s", what,
      Text(plane->shape).c_str(), Text(luma.shape).c_str(), Text(halved).c_str());
}

Status check_layouts(const ResizeYuv& op, const Layouts& layouts) {
  const DataType in = layouts.input.type;
  const DataType out = layouts.output.type;
  if (layouts.indices || layouts.coordinates) {
    return invalid("%s is given, but ResizeYuv does not take it",
                   layouts.indices ? "indices" : "coordinates");
  }
  if (in != DataType::uint8 && in != DataType::uint16) {
    return invalid("y type is %s, but must be uint8 or uint16", name(in));
  }
  if (const std::int64_t most = 8 * bytes_of(in); op.bits && (*op.bits < 8 || *op.bits > most)) {
    return invalid("bits is %s, but for %s planes it must lie in [8, %d]", Text(*op.bits).c_str(),
                   name(in), static_cast<int>(most));
  }
  RESPOOL_TRY(check_chroma("u", layouts.u, layouts.input));
  RESPOOL_TRY(check_chroma("v", layouts.v, layouts.input));
  const bool scaled = !op.channel_scale.empty() || !op.channel_bias.empty();
  if (is_float(out) || out == DataType::uint8 || (scaled && out == DataType::int8)) return {};
  return invalid(
      "output type is %s, but must be a float type or uint8, or int8 with a scale or a bias",
      name(out));
}

ColourMatrix colour_matrix(YuvMatrix matrix, YuvRange range, int bits) {
  // The shares of red and of blue in luma, for each standard in the enum's order.
  constexpr std::array<std::array<double, 2>, 3> kShares{
      {{0.299, 0.114}, {0.2126, 0.0722}, {0.2627, 0.0593}}};
  const auto [red, blue] = kShares[static_cast<std::size_t>(matrix)];
  const double green = 1 - red - blue;
  // The limited range is defined for 8 bits, and more bits only divide its levels.
  const double level = std::ldexp(1, bits - 8);
  const bool limited = range == YuvRange::limited;
  const double luma_gain = 255 / (limited ? 219 * level : 256 * level - 1);
  const double chroma_gain = 255 / (limited ? 224 * level : 256 * level - 1);
  const double red_from_v = 2 * (1 - red) * chroma_gain;
  const double blue_from_u = 2 * (1 - blue) * chroma_gain;
  return {.luma_gain = static_cast<float>(luma_gain),
          .luma_offset = static_cast<float>(limited ? -16 * level * luma_gain : 0),
          .neutral = static_cast<float>(128 * level),
          .red_from_v = static_cast<float>(red_from_v),
          .green_from_u = static_cast<float>(-blue_from_u * blue / green),
          .green_from_v = static_cast<float>(-red_from_v * red / green),
          .blue_from_u = static_cast<float>(blue_from_u)};
}

// Turns an axis of the Y plane into that of a plane with half as many samples, over the same part
// of the picture. Samples that lie on the left of their pair are a quarter of their own width
// early, so the picture starts that much later among them.
Status halve(bool lies_left, ResizeAxis& axis) {
  if (std::max({axis.scale.numerator, axis.scale.denominator, axis.origin.numerator}) >
      std::int64_t{1} << 59) {
    return unsupported("box makes a scale of more than the limit of 59 bits");
  }
  axis.in_length = ceil_div(axis.in_length, 2);
  // Both terms grow, so that the origin's denominator still divides the scale's numerator.
  axis.scale = {8 * axis.scale.numerator, 4 * axis.scale.denominator};
  const std::int64_t top = 2 * axis.origin.numerator + (lies_left ? axis.origin.denominator : 0);
  const std::int64_t bottom = 4 * axis.origin.denominator;
  const std::int64_t common = std::gcd(top, bottom);
  axis.origin = {top / common, bottom / common};
  axis.box_end = static_cast<float>(axis.in_length);
  return {};
}

Status pose_plane(const ResizeYuv& op, const Dims& luma_shape, ResizeAxes axes, const Layout& plane,
                  Arena& arena, Problem& problem) {
  for (std::size_t axis = 0; axis < 2; ++axis) {
    if (plane.shape[axis] == luma_shape[axis]) continue;
    RESPOOL_TRY(
        halve(axis == kWidthAxis && op.chroma_location == ChromaLocation::left, axes[axis]));
  }
  const Resize resize = as_resize(op, luma_shape);
  pose_fold(resize, plane.type, problem);
  problem.in_step = true;
  const Layout values{DataType::float32, {axes[0].kept(), axes[1].kept()}};
  RESPOOL_TRY(build_resize_tables(resize, axes, {plane, values}, arena, problem));
  problem.axes[0].out_begin = problem.axes[1].out_begin = 0;
  return {};
}

}  // namespace

Status frame_shape(const ResizeYuv& op, const Dims& luma_shape, Dims& shape) {
  ResizeAxes axes;
  return read_luma(op, luma_shape, axes, shape);
}

Status pose_frame(const ResizeYuv& op, const Layouts& layouts, Arena& arena, Frame& frame) {
  const Layout& luma = layouts.input;
  ResizeAxes axes;
  Dims shape;
  RESPOOL_TRY(read_luma(op, luma.shape, axes, shape));
  RESPOOL_TRY(check_layouts(op, layouts));
  RESPOOL_TRY(check_same_shape("output shape", layouts.output.shape, shape));
  const std::int64_t bits = op.bits.value_or(8 * bytes_of(luma.type));
  frame.matrix = colour_matrix(*op.matrix, *op.range, static_cast<int>(bits));

  frame.output.finish = Finish::affine;
  RESPOOL_TRY(pose_channels(as_resize(op, luma.shape), axes, shape, frame.output));
  frame.output.axes[0].out_length = 3;
  for (std::size_t axis = 0; axis < 2; ++axis) {
    const std::int64_t kept = axes[axis].kept();
    const std::int64_t first = kept > 0 ? axes[axis].first_kept() - axes[axis].crop_begin : 0;
    frame.output.axes[axis + 1] = {.out_begin = first, .out_length = kept};
  }
  if (axes[0].kept() == 0 || axes[1].kept() == 0) return {};

  RESPOOL_TRY(pose_plane(op, luma.shape, axes, luma, arena, frame.planes[0]));
  RESPOOL_TRY(pose_plane(op, luma.shape, axes, *layouts.u, arena, frame.planes[1]));
  if (layouts.v->shape != layouts.u->shape) {
    return pose_plane(op, luma.shape, axes, *layouts.v, arena, frame.planes[2]);
  }
  frame.planes[2] = frame.planes[1];
  return {};
}

}  // namespace respool
