#include "tests/planning/layers.hpp"

#include <algorithm>
#include <cmath>

#include "tests/suite.hpp"
#include "tests/support/generate.hpp"

namespace respool::test {
namespace {

using enum DataType;

// Each order of magnitude is as likely as the next.
std::int64_t random_length(Random& r, double least, double greatest) {
  return std::llround(least * std::pow(greatest / least, r.real(0, 1)));
}

Dims random_shape(Random& r, std::int64_t most_elements) {
  const double side = std::sqrt(static_cast<double>(most_elements));
  Dims shape{r.pick({1, 1, 1, 2}),
             r.one_in(4) ? r.pick({1, 3, 3, 4}) : random_length(r, 4, std::max(side / 2, 100.0))};
  const std::int64_t spatial = r.pick({1, 2, 2, 2, 2, 2, 2, 2, 3});
  for (std::int64_t i = 0; i < spatial; ++i) shape.push_back(random_length(r, 7, side));
  return shape;
}

Resize random_scaling(Random& r, const Dims& shape) {
  Resize op{.sizes = shape,
            .mode = r.up_to(ResizeMode::cubic),
            .coordinate_transformation_mode =
                r.pick({CoordinateMode::half_pixel, CoordinateMode::align_corners})};
  op.antialias = op.mode != ResizeMode::nearest && r.one_in(2);
  const double ratio = r.one_in(2) ? r.pick({2.0, 2.0, 4.0, 0.5}) : r.real(0.1, 3);
  for (std::size_t axis = 2; axis < shape.size(); ++axis) {
    op.sizes[axis] =
        std::max<std::int64_t>(2, std::llround(ratio * static_cast<double>(shape[axis])));
  }
  return op;
}

// Lanczos, area, or a picture library's bytes.
void vary_filter(Random& r, const Layout& input, Resize& op) {
  op = {.sizes = op.sizes, .mode = r.pick({ResizeMode::lanczos, ResizeMode::area})};
  if (input.type != uint8 || input.shape.size() != 4) return;
  op.convention = r.pick({Convention::pillow, Convention::opencv, Convention::pytorch});
  op.mode = op.convention == Convention::pillow ? r.up_to(ResizeMode::area) : ResizeMode::linear;
  // OpenCV's convention will not guess a side that keeps its length.
  if (op.sizes[2] == input.shape[2] || op.sizes[3] == input.shape[3])
    op.convention = Convention::pillow;
  op.antialias = op.convention == Convention::pytorch && r.one_in(2);
  op.alpha = op.convention == Convention::pillow && (input.shape[1] == 2 || input.shape[1] == 4);
}

// Exactly, which few random ratios and sizes would be.
void halve_evenly(Channels channels, Layout& input, Resize& op) {
  op = {.sizes = input.shape, .mode = ResizeMode::linear};
  for (std::size_t axis = 2; axis < op.sizes.size(); ++axis) {
    op.sizes[axis] /= 2;
    input.shape[axis] = 2 * op.sizes[axis];
  }
  input = dense(input.type, input.shape, channels);
}

template <class Pool>
Pool random_windows(Random& r, const Dims& shape) {
  const std::int64_t kernel = r.pick({2, 2, 3, 3, 3, 4, 5, 5, 7, 13});
  const std::int64_t stride = r.pick<std::int64_t>({1, 1, 2, 2, 3, kernel});
  const std::int64_t pad = kernel > 7 || r.one_in(2) ? kernel / 2 : 0;
  Pool op;
  for (std::size_t axis = 2; axis < shape.size(); ++axis) {
    op.kernel_shape.push_back(kernel);
    op.strides.push_back(stride);
    op.pads.push_back(pad);
    op.pads.push_back(pad);
  }
  return op;
}

Operator random_operator(Random& r, const Layout& input) {
  const Dims& shape = input.shape;
  switch (r.between(0, 9)) {
    case 0:
    case 1:
      return random_windows<MaxPool>(r, shape);
    case 2:
    case 3:
      return random_windows<AveragePool>(r, shape);
    case 4:
      if (oracle::is_float(input.type) && r.one_in(3)) return random_windows<LpPool>(r, shape);
      return r.one_in(2) ? Operator{GlobalMaxPool{}} : GlobalAveragePool{};
    default:
      return random_scaling(r, shape);
  }
}

// Preprocessing: a picture to normalised planes.
void fuse(Random& r, Resize& op, Case& c) {
  c.channel_values = std::make_shared<std::vector<float>>(c.layouts.input.shape[1], 0.5F);
  op.channel_scale = op.channel_bias = *c.channel_values;
  c.layouts.output = {r.pick({float32, float32, float16, int8}), op.sizes};
}

Case draw(Random& r, std::int64_t most_elements) {
  const DataType type = r.one_in(8)
                            ? r.pick({float64, uint16, int16})
                            : r.pick({float32, float32, float32, float16, bfloat16, uint8, int8});
  const Channels channels = r.up_to(Channels::last);
  Case c{.placement = {.at_end = r.one_in(2)}};
  c.layouts.input = dense(type, random_shape(r, most_elements), channels);
  c.op = random_operator(r, c.layouts.input);
  if (auto* op = std::get_if<Resize>(&c.op); op != nullptr && r.one_in(12)) {
    halve_evenly(channels, c.layouts.input, *op);
  }
  if (auto* op = std::get_if<Resize>(&c.op); op != nullptr && r.one_in(type == uint8 ? 3 : 8)) {
    vary_filter(r, c.layouts.input, *op);
  }
  const Dims shape = *output_shape(c.op, c.layouts.input.shape);
  c.layouts.output = dense(type, shape, channels);
  if (auto* op = std::get_if<Resize>(&c.op); op != nullptr && type == uint8 && r.one_in(2)) {
    fuse(r, *op, c);
  }
  if (std::holds_alternative<MaxPool>(c.op)
          ? r.one_in(5)
          : std::holds_alternative<GlobalMaxPool>(c.op) && r.one_in(2)) {
    c.layouts.indices = dense(int64, shape, channels);
  }
  // Such as BGR seen as RGB.
  if (channels == Channels::last && r.one_in(12)) c.layouts.input.strides[1] *= -1;
  return c;
}

}  // namespace

Case random_layer(std::int64_t index, std::int64_t most_elements) {
  Random random(Random(static_cast<std::uint64_t>(setting("RESPOOL_TEST_SEED", 1))).bits() + index);
  while (true) {
    Case c = draw(random, most_elements);
    const std::int64_t elements =
        std::max(oracle::count(c.layouts.input.shape), oracle::count(c.layouts.output.shape));
    if (elements <= most_elements) return c;
  }
}

}  // namespace respool::test
