#include <algorithm>
#include <cmath>

#include "tests/support/generate.hpp"

namespace respool::test {
namespace {

// Whole ratios and their neighbours, where kernels specialise, and anything else.
std::int64_t random_length(Random& r, std::int64_t n) {
  switch (r.between(0, 12)) {
    case 0:
      return 2 * n;
    case 1:
      return n * r.pick({2, 3, 4, 8});
    case 2:
      return std::max<std::int64_t>(1, n / r.pick({2, 2, 3, 4}));
    case 3:
      return r.pick({n, n - 1, n + 1, 2 * n - 1});
    case 4:
      return r.between(1, 1 + n / r.pick({8, 40}));
    case 5:
      return r.between(1, n < 12 ? 150 : 4 * n);
    case 6:
      return 1;
    default:
      return r.between(n / 4 + 1, 2 * n + 1);
  }
}

Scale random_scale(Random& r, std::int64_t n, bool fraction) {
  if (fraction) return {r.between(1, 9), r.between(1, 9)};
  switch (r.between(0, 3)) {
    case 0:
      return r.pick({0.25F, 0.5F, 1.5F, 2.0F, 2.0F, 3.0F, 4.0F});
    case 1:
      return static_cast<float>(r.between(1, 30)) / 10;
    case 2:
      return r.real(0.2, 3);
    default:
      return static_cast<double>(random_length(r, n)) / static_cast<double>(n + (n == 0 ? 1 : 0));
  }
}

// Nearly always the spatial axes, or some of them; otherwise any.
std::vector<bool> random_resized_axes(Random& r, std::size_t rank, std::size_t untouched) {
  const bool any = r.one_in(10);
  std::vector<bool> resized(rank);
  for (std::size_t axis = 0; axis + untouched < rank; ++axis) {
    resized[axis] = any ? r.one_in(2) : axis >= 2 && !r.one_in(8);
  }
  return resized;
}

Dims random_axes_attribute(Random& r, const std::vector<bool>& resized) {
  Dims axes;
  for (const std::int64_t axis : r.permutation(resized.size())) {
    if (resized[axis]) axes.push_back(r.one_in(3) ? axis - std::ssize(resized) : axis);
  }
  return axes;
}

float random_roi_edge(Random& r, float usual) {
  if (r.one_in(4)) return usual;
  if (r.one_in(2)) return static_cast<float>(r.between(-3, 13)) / 10;
  return static_cast<float>(r.real(usual - 0.6, usual + 0.6));
}

std::size_t listed_axis(const Resize& op, std::size_t rank, std::size_t i) {
  return op.axes.empty() ? i : (op.axes[i] + rank) % rank;
}

// Whole pixels, quarters or anything.
float random_box_edge(Random& r, std::int64_t n) {
  const std::int64_t parts = r.pick({1, 1, 4, 100000});
  return static_cast<float>(static_cast<double>(r.between(0, n * parts)) /
                            static_cast<double>(parts));
}

void add_box(Random& r, const Dims& shape, const std::vector<bool>& resized, Resize& op) {
  const std::size_t entries = op.sizes.size();
  std::vector<float> box(2 * entries);
  for (std::size_t i = 0; i < entries; ++i) {
    const std::size_t axis = listed_axis(op, shape.size(), i);
    box[entries + i] = static_cast<float>(shape[axis]);
    if (!resized[axis] || r.one_in(5)) continue;
    const auto [start, end] =
        std::minmax({random_box_edge(r, shape[axis]), random_box_edge(r, shape[axis])});
    if (start == end) continue;
    box[i] = start;
    box[entries + i] = end;
    if (r.one_in(5)) op.sizes[i] = static_cast<std::int64_t>(std::ceil(end - start));
  }
  op.box = box;
}

// Inside the result, around it, or now and then beside it.
void add_crop(Random& r, const Dims& shape, const std::vector<bool>& resized, Resize& op) {
  const Dims whole = oracle::shape_of(op, shape);
  const std::size_t entries = op.axes.empty() ? shape.size() : op.axes.size();
  std::vector<std::int64_t> crop(2 * entries);
  for (std::size_t i = 0; i < entries; ++i) {
    const std::size_t axis = listed_axis(op, shape.size(), i);
    const std::int64_t m = crop[entries + i] = whole[axis];
    if (!resized[axis] && !r.one_in(6)) continue;
    const std::int64_t margin = r.pick({0, 0, 3});
    crop[i] = r.between(-margin, r.one_in(4) ? m + margin : m / 3);
    crop[entries + i] = r.between(std::max(crop[i], r.one_in(4) ? -margin : m - m / 3), m + margin);
  }
  op.crop = crop;
}

void add_lengths_and_roi(Random& r, const Dims& shape, const std::vector<bool>& resized,
                         Resize& op) {
  const bool by_scales = r.one_in(3);
  const bool fractions = r.one_in(5);
  const Scale one = fractions ? Scale(1, 1) : Scale(1);
  const std::size_t entries = op.axes.empty() ? shape.size() : op.axes.size();
  std::vector<float> roi(2 * entries);
  for (std::size_t i = 0; i < entries; ++i) {
    const std::size_t axis = listed_axis(op, shape.size(), i);
    const std::int64_t n = shape[axis];
    if (by_scales) op.scales.push_back(resized[axis] ? random_scale(r, n, fractions) : one);
    if (!by_scales) op.sizes.push_back(resized[axis] ? random_length(r, n) : n);
    roi[i] = resized[axis] ? random_roi_edge(r, 0) : 0;
    roi[entries + i] = resized[axis] ? random_roi_edge(r, 1) : 1;
    if (resized[axis] && r.one_in(6)) std::swap(roi[i], roi[entries + i]);
  }
  const bool crop = op.coordinate_transformation_mode == CoordinateMode::tf_crop_and_resize;
  if (r.one_in(10) != crop) op.roi = roi;
  if (!by_scales && !op.axes.empty()) {
    op.keep_aspect_ratio_policy = r.up_to(AspectPolicy::not_smaller);
  }
  if (by_scales) op.output_shape = random_host_shape(r, shape, oracle::shape_of(op, shape));
}

}  // namespace

Resize random_resize(Random& random, ResizeMode mode, const Dims& shape, std::size_t untouched) {
  Resize op{.mode = mode};
  if (mode != ResizeMode::area && !random.one_in(4)) {
    op.coordinate_transformation_mode = random.up_to(CoordinateMode::tf_crop_and_resize);
  }
  op.nearest_mode = random.up_to(NearestMode::legacy);
  op.antialias = mode != ResizeMode::nearest && random.one_in(2);
  op.exclude_outside = random.one_in(3);
  op.cubic_coeff_a = random.pick({-0.75F, -0.75F, -0.5F, -0.5F, -1.0F, -0.6F, 0.0F});
  op.extrapolation_value = random.pick({0.0, 0.0, 1.0, 10.0, -3.25, 300.0, -1000.0});
  op.convention = random.one_in(4) ? Convention::onnx : Convention::frameworks;
  const std::vector<bool> resized = random_resized_axes(random, shape.size(), untouched);
  if (random.one_in(4)) op.axes = random_axes_attribute(random, resized);
  if (mode == ResizeMode::lanczos && random.one_in(2)) op.lanczos_radius = random.between(2, 8);
  add_lengths_and_roi(random, shape, resized, op);
  if (op.coordinate_transformation_mode == CoordinateMode::half_pixel && !op.sizes.empty() &&
      op.keep_aspect_ratio_policy == AspectPolicy::stretch && random.one_in(3)) {
    add_box(random, shape, resized, op);
  }
  if (random.one_in(5)) add_crop(random, shape, resized, op);
  return op;
}

Resize random_library_resize(Random& random, Convention convention, const Dims& shape,
                             std::size_t untouched) {
  const ResizeMode usual =
      convention == Convention::opencv ? ResizeMode::linear : ResizeMode::cubic;
  const bool pillow = convention == Convention::pillow || convention == Convention::pillow12;
  Resize op{.mode = random.one_in(3) ? usual : random.up_to(ResizeMode::area),
            .extrapolation_value = random.pick({0.0, 114.0, 300.0}),
            .convention = convention};
  if (pillow) op.alpha = (shape[1] == 2 || shape[1] == 4) && !random.one_in(4);
  if (convention == Convention::pytorch) {
    op.antialias = op.mode != ResizeMode::nearest && random.one_in(2);
    op.nearest_mode = random.up_to(NearestMode::round_prefer_ceil);
    if (random.one_in(4)) op.coordinate_transformation_mode = CoordinateMode::align_corners;
  }
  std::vector<bool> resized(shape.size());
  const std::size_t last = shape.size() - untouched - 1;
  resized[last] = resized[random.one_in(10) ? 1 : last - 1] = true;
  if (convention == Convention::pytorch && last == 4) resized[2] = true;
  if (random.one_in(2)) op.axes = random_axes_attribute(random, resized);
  const bool by_scales = !pillow && random.one_in(3);
  const bool halves = random.one_in(8);
  for (std::size_t i = 0; i < (op.axes.empty() ? shape.size() : op.axes.size()); ++i) {
    const std::size_t axis = listed_axis(op, shape.size(), i);
    const std::int64_t n = shape[axis];
    if (!by_scales) {
      op.sizes.push_back(!resized[axis] ? n : halves ? n / 2 : random_length(random, n));
    } else {
      const float scale = halves ? 0.5F : random_scale(random, n, false).value;
      op.scales.push_back(resized[axis] ? scale : 1.0F);
    }
  }
  if (!by_scales && random.one_in(4)) {
    add_box(random, shape, resized, op);
    for (float& edge : op.box) edge = pillow ? edge : std::round(edge);
  } else if (!by_scales && !op.axes.empty() && random.one_in(4)) {
    op.keep_aspect_ratio_policy = random.up_to(AspectPolicy::not_smaller);
  }
  if (random.one_in(4)) add_crop(random, shape, resized, op);
  return op;
}

ResizeYuv random_frame_resize(Random& random, const Dims& shape) {
  Resize plane{.sizes = {random_length(random, shape[0]), random_length(random, shape[1])}};
  const bool keeps_size = random.one_in(8);
  if (keeps_size) plane.sizes = shape;
  if (!keeps_size && random.one_in(4)) add_box(random, shape, {true, true}, plane);
  if (random.one_in(3)) add_crop(random, shape, {true, true}, plane);
  const ResizeMode mode = random.one_in(3) ? ResizeMode::linear : random.up_to(ResizeMode::area);
  return {.matrix = random.up_to(YuvMatrix::bt2020),
          .range = random.up_to(YuvRange::full),
          .sizes = keeps_size ? Dims{} : plane.sizes,
          .mode = mode,
          .nearest_mode = random.up_to(NearestMode::legacy),
          .antialias = mode != ResizeMode::nearest && random.one_in(2),
          .exclude_outside = random.one_in(3),
          .cubic_coeff_a = random.pick({-0.75F, -0.75F, -0.5F, -1.0F, 0.25F}),
          .lanczos_radius = random.pick({3, 3, 2, 8}),
          .box = plane.box,
          .crop = plane.crop,
          .chroma_location = random.up_to(ChromaLocation::center)};
}

void add_random_margins(Random& random, const Dims& shape, Resize& op) {
  op.crop = {};
  const Dims whole = oracle::shape_of(op, shape);
  const std::size_t entries = op.axes.empty() ? shape.size() : op.axes.size();
  std::vector<std::int64_t> crop(2 * entries);
  for (std::size_t i = 0; i < entries; ++i) {
    const std::size_t axis = listed_axis(op, shape.size(), i);
    const std::int64_t margin = axis >= 2 || random.one_in(8) ? random.pick({0, 2, 2, 20}) : 0;
    crop[i] = -random.between(0, margin);
    crop[entries + i] = whole[axis] + random.between(0, margin);
  }
  op.crop = crop;
}

void add_random_extrapolation_values(Random& random, Case& c) {
  auto& op = std::get<Resize>(c.op);
  const Dims& shape = c.layouts.output.shape;
  const std::int64_t rank = std::ssize(shape);
  if (!c.channel_values && random.one_in(4)) op.channel_axis = random.between(-rank, rank - 1);
  const std::int64_t channels = shape[(op.channel_axis.value_or(1) + rank) % rank];
  c.extrapolation_values = std::make_shared<std::vector<double>>(random.one_in(8) ? 1 : channels);
  const bool two_values = c.layouts.output.type == DataType::boolean;
  for (double& value : *c.extrapolation_values) {
    value = two_values ? random.pick({0.0, 1.0}) : random.real(-150, 300);
  }
  op.extrapolation_value = 0;
  op.extrapolation_values = *c.extrapolation_values;
}

void add_random_fusion(Random& random, const Dims& output_shape, Case& c) {
  auto& op = std::get<Resize>(c.op);
  c.layouts.output.type = random.one_in(2) ? DataType::float32 : random.up_to(DataType::bfloat16);
  if (random.one_in(4)) c.layouts.output.type = random.pick({DataType::int8, DataType::uint8});
  const std::int64_t rank = std::ssize(output_shape);
  if (random.one_in(5)) op.channel_axis = random.between(-rank, rank - 1);
  const auto channels =
      static_cast<std::size_t>(output_shape[(op.channel_axis.value_or(1) + rank) % rank]);
  const auto scales = random.pick<std::size_t>({channels, channels, channels, 1, 0});
  auto biases = random.pick<std::size_t>({channels, channels, channels, 1, 0});
  if (scales + biases == 0 && !oracle::is_float(c.layouts.output.type)) biases = 1;
  c.channel_values = std::make_shared<std::vector<float>>();
  const double unit = random.pick({1.0, 1.0 / 255});
  for (std::size_t i = 0; i < scales + biases; ++i) {
    c.channel_values->push_back(static_cast<float>(random.real(-2, 4) * (i < scales ? unit : 1)));
  }
  op.channel_scale = std::span(*c.channel_values).first(scales);
  op.channel_bias = std::span(*c.channel_values).last(biases);
}

}  // namespace respool::test
