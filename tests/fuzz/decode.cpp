#include "tests/fuzz/decode.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "tests/support/generate.hpp"

namespace respool::test {

std::uint8_t Decoder::byte() {
  if (bytes_.empty()) return 0;
  const std::uint8_t first = bytes_.front();
  bytes_ = bytes_.subspan(1);
  return first;
}

std::uint64_t Decoder::bits(int bytes) {
  std::uint64_t value = 0;
  while (bytes-- > 0) value = value << 8 | byte();
  return value;
}

std::int64_t Decoder::integer(std::int64_t least, std::int64_t greatest) {
  const int first = byte();
  if (first < 240) return least + first % (greatest - least + 1);
  if (first < 246) return byte() - 4;
  if (first < 248) return static_cast<std::int64_t>(bits(2));
  if (first == 255) return static_cast<std::int64_t>(bits(8));
  constexpr std::array kEdges{15, 30, 31, 31, 32, 62, 63};
  return static_cast<std::int64_t>((1ULL << kEdges[first - 248]) + byte() % 4 - 2);
}

float Decoder::real(float step) {
  const int first = byte();
  if (first >= 240) return std::bit_cast<float>(static_cast<std::uint32_t>(bits(4)));
  return static_cast<float>(first % 48 - 7) * step;
}

Dims Decoder::integers(std::size_t usual, std::int64_t least, std::int64_t greatest) {
  Dims list;
  for (std::size_t left = length(usual); left > 0; --left) list.push_back(integer(least, greatest));
  return list;
}

template <class Enum>
Enum Decoder::choice(Enum last) {
  const int first = byte();
  return static_cast<Enum>(first == 255 ? 99 : first % (static_cast<int>(last) + 1));
}

// Dense in some order with some gaps and reversals, or anything at all.
Dims Decoder::strides(const Dims& shape) {
  const int style = byte() % 8;
  if (style < 2) return {};
  if (style == 7) return integers(shape.size(), -40, 199);
  if (style < 4) return channels_last(DataType::uint8, shape).strides;
  Dims all = shape;
  std::uint64_t stride = 1;
  for (const std::int64_t axis : Random(byte()).permutation(shape.size())) {
    if (rarely()) stride += byte() % 8;
    all[axis] = static_cast<std::int64_t>(rarely() ? -stride : stride);
    stride *= shape[axis];
  }
  return all;
}

Resize Decoder::resize(Case& c) {
  const std::size_t rank = c.layouts.input.shape.size();
  Resize op{.mode = choice(ResizeMode::area),
            .extrapolation_value = real(12.5F),
            .convention = choice(Convention::pytorch)};
  // A picture library refuses these.
  if (op.convention <= Convention::onnx || rarely()) {
    if (flag()) op.coordinate_transformation_mode = choice(CoordinateMode::tf_crop_and_resize);
    op.nearest_mode = choice(NearestMode::legacy);
    op.antialias = flag();
    op.exclude_outside = flag();
    if (flag()) op.cubic_coeff_a = -real(0.05F);
    op.lanczos_radius = integer(2, 8);
  }
  if (flag()) op.axes = integers(1 + byte() % 2, -3, 3);
  const std::size_t entries = op.axes.empty() ? rank : op.axes.size();
  const int given = byte() % 4;
  if (given < 2 || rarely()) op.sizes = integers(entries, 1, 24);
  for (std::size_t left = given < 2 ? 0 : length(entries); left > 0; --left) {
    op.scales.push_back(given == 2 ? Scale(flag() ? real(0.1F) : 1)
                                   : Scale{integer(1, 6), integer(1, 6)});
  }
  if (rarely()) op.alpha = flag();
  if (rarely()) op.keep_aspect_ratio_policy = choice(AspectPolicy::not_smaller);
  for (std::size_t left = flag() ? length(2 * entries) : 0; left > 0; --left) {
    op.roi.push_back(real(1.0F / 30));
  }
  if (rarely()) op.output_shape = integers(rank, 1, 12);
  // Starts tend to come before ends, and ends to lie inside a small input.
  for (std::size_t i = 0, count = byte() % 4 == 3 ? length(2 * entries) : 0; i < count; ++i) {
    op.box.push_back(i < entries ? std::fabs(real(0.025F)) : 1 + real(0.05F));
  }
  for (std::size_t i = 0, count = byte() % 4 == 3 ? length(2 * entries) : 0; i < count; ++i) {
    op.crop.push_back(i < entries ? integer(-2, 3) : integer(2, 12));
  }
  if (byte() % 8 == 7) {
    c.extrapolation_values = std::make_shared<std::vector<double>>(1 + byte() % 4);
    for (double& value : *c.extrapolation_values) value = real(12.5F);
    op.extrapolation_values = *c.extrapolation_values;
    if (!rarely()) op.extrapolation_value = 0;
  }
  const int ending = byte() % 4;
  if (ending == 2) labels(op, c);
  if (ending != 3 && !rarely()) return op;

  c.layouts.output.type = rarely() ? choice(DataType::complex128) : choice(DataType::int8);
  c.channel_values = std::make_shared<std::vector<float>>(byte() % 9);
  for (float& value : *c.channel_values) value = real(0.3F);
  op.channel_scale = std::span(*c.channel_values).first(c.channel_values->size() / 2);
  if (flag()) op.channel_bias = std::span(*c.channel_values).subspan(op.channel_scale.size());
  if (flag()) op.channel_axis = integer(-2, 2);
  return op;
}

void Decoder::labels(Resize& op, Case& c) {
  if (!rarely()) op.convention = choice(Convention::onnx);
  op.argmax = flag();
  if (!op.argmax || rarely()) op.threshold = real(0.1F);
  c.layouts.output.type = op.argmax ? DataType::int64 : DataType::boolean;
  if (flag()) c.layouts.output.type = flag() ? DataType::uint8 : choice(DataType::complex128);
  if (!op.argmax || rarely()) return;
  op.channel_axis = integer(0, 2);
  // Few sizes would leave the classes alone by chance.
  const auto axis = static_cast<std::size_t>(*op.channel_axis);
  const Dims& shape = c.layouts.input.shape;
  if (op.axes.empty() && axis < std::min(op.sizes.size(), shape.size()))
    op.sizes[axis] = shape[axis];
}

void Decoder::frame(Case& c) {
  Layout& luma = c.layouts.input;
  if (!rarely()) luma.type = flag() ? DataType::uint16 : DataType::uint8;
  luma.shape = integers(2, 1, 40);
  luma.strides = strides(luma.shape);
  for (std::optional<Layout>* plane : {&c.layouts.u, &c.layouts.v}) {
    Dims shape = rarely() ? integers(2, 1, 20) : luma.shape;
    for (std::int64_t& length : shape) length -= flag() ? 0 : length / 2;
    if (!rarely()) *plane = {rarely() ? choice(DataType::int16) : luma.type, shape, strides(shape)};
  }
  if (Layouts& all = c.layouts; all.u && all.u->shape.size() == 2 && flag()) {
    // NV12 or NV21. The product may wrap around, for a shape that will be refused.
    all.u->strides = {static_cast<std::int64_t>(2 * static_cast<std::uint64_t>(all.u->shape[1])),
                      2};
    all.v = all.u;
    c.v_after_u = flag() ? 1 : -1;
  }

  c.layouts.output.type = flag() ? DataType::float32 : DataType::uint8;
  const Resize like = resize(c);
  ResizeYuv op{.sizes = like.sizes,
               .mode = like.mode,
               .nearest_mode = like.nearest_mode,
               .antialias = like.antialias,
               .exclude_outside = like.exclude_outside,
               .cubic_coeff_a = like.cubic_coeff_a,
               .lanczos_radius = like.lanczos_radius,
               .box = like.box,
               .crop = like.crop,
               .extrapolation_value = like.extrapolation_value,
               .extrapolation_values = like.extrapolation_values,
               .channel_scale = like.channel_scale,
               .channel_bias = like.channel_bias,
               .chroma_location = choice(ChromaLocation::center)};
  if (!rarely()) op.matrix = choice(YuvMatrix::bt2020);
  if (!rarely()) op.range = choice(YuvRange::full);
  if (byte() % 4 == 3) op.bits = integer(7, 17);
  c.op = op;
}

template <class Pool>
Pool Decoder::pool(const Dims& shape) {
  const std::size_t spatial = std::max<std::size_t>(shape.size(), 2) - 2;
  Pool op;
  if constexpr (requires { op.kernel_shape; }) {
    op.kernel_shape = integers(spatial, 1, 5);
    if (flag()) op.strides = integers(spatial, 1, 4);
    if (flag()) op.pads = integers(2 * spatial, 0, 3);
    if (rarely()) op.output_shape = integers(shape.size(), 1, 12);
  }
  if constexpr (requires { op.dilations; }) {
    if (flag()) op.dilations = integers(spatial, 1, 3);
    if (op.pads.empty() || rarely()) op.auto_pad = choice(AutoPad::valid);
    op.ceil_mode = flag();
  }
  if constexpr (requires { op.storage_order; }) op.storage_order = integer(0, 1);
  if constexpr (requires { op.count_include_pad; }) op.count_include_pad = flag();
  if constexpr (requires { op.p; }) op.p = flag() ? real(0.25F) : 2;
  if constexpr (requires { op.output_size; }) op.output_size = integers(spatial, 1, 12);
  if constexpr (requires { op.convention; }) op.convention = choice(Convention::pillow);
  if constexpr (requires { op.quantization; }) {
    const auto zero_point = [&] { return static_cast<std::int32_t>(integer(0, 127)); };
    if (flag()) op.quantization = {real(0.125F), zero_point(), real(0.125F), zero_point()};
  }
  return op;
}

void Decoder::sampling(Case& c) {
  const Dims& input = c.layouts.input.shape;
  Layout coordinates{rarely() ? choice(DataType::complex128) : choice(DataType::bfloat16)};
  if (flag()) {
    c.op =
        RoiAlign{choice(RoiMode::max), integer(1, 8), integer(1, 8),
                 integer(0, 3),        real(0.125F),  choice(RoiCoordinateMode::output_half_pixel)};
    coordinates.shape = {integer(0, 5), 4};
  } else {
    c.op = GridSample{choice(GridMode::cubic), choice(PaddingMode::reflection), flag()};
    coordinates.shape = {input[0]};
    for (std::size_t axis = 2; axis < input.size(); ++axis)
      coordinates.shape.push_back(integer(1, 20));
    coordinates.shape.push_back(std::ssize(input) - 2);
  }
  if (rarely()) coordinates.shape = integers(coordinates.shape.size(), 0, 4);
  coordinates.strides = strides(coordinates.shape);
  c.layouts.coordinates = coordinates;
}

Case Decoder::call() {
  Case c;
  Layout& input = c.layouts.input;
  input.type = rarely() ? choice(DataType::complex128) : choice(DataType::int16);
  input.shape = integers(rarely() ? byte() % 10 : 3 + byte() % 2, 1, 10);
  input.strides = strides(input.shape);
  c.layouts.output.type = input.type;
  switch (byte() % 20) {
    case 0:
      c.op = pool<MaxPool>(input.shape);
      break;
    case 1:
      c.op = pool<AveragePool>(input.shape);
      break;
    case 2:
      c.op = pool<LpPool>(input.shape);
      break;
    case 3:
      c.op = pool<GlobalMaxPool>(input.shape);
      break;
    case 4:
      c.op = pool<GlobalAveragePool>(input.shape);
      break;
    case 5:
      c.op = pool<GlobalLpPool>(input.shape);
      break;
    case 6:
      c.op = pool<AdaptiveMaxPool>(input.shape);
      break;
    case 7:
      c.op = pool<AdaptiveAveragePool>(input.shape);
      break;
    case 8:
      c.op = pool<MaxUnpool>(input.shape);
      break;
    case 14:
    case 15:
    case 16:
      sampling(c);
      break;
    case 17:
    case 18:
      frame(c);
      break;
    default:
      c.op = resize(c);
  }
  return c;
}

void Decoder::finish(const Dims& output_shape, Case& c) {
  Layout& output = c.layouts.output;
  output.shape = byte() == 255 ? integers(output_shape.size(), 1, 12) : output_shape;
  output.strides = strides(output.shape);
  const bool unpool = std::holds_alternative<MaxUnpool>(c.op);
  const bool boxes = std::holds_alternative<RoiAlign>(c.op);
  if ((unpool || boxes) != (byte() % 4 == 3)) {
    const Dims shape = unpool  ? c.layouts.input.shape
                       : boxes ? Dims{output.shape[0]}
                               : output.shape;
    c.layouts.indices = Layout{DataType::int64, shape, strides(shape)};
  }
  c.placement = {.at_end = flag(), .gap = rarely() ? byte() % 8U : 0};
}

void Decoder::fill(Case& c) {
  const Layout& input = c.layouts.input;
  Random random(bits(2));
  const bool real_type = oracle::is_float(input.type) || oracle::is_integer(input.type);
  c.input =
      random_data(random, real_type ? Family::linear : Family::nearest, input.type, input.shape);
  if (c.layouts.u) c.u = random_data(random, Family::frame, input.type, c.layouts.u->shape);
  if (c.layouts.v) c.v = random_data(random, Family::frame, input.type, c.layouts.v->shape);
  if (c.layouts.coordinates) {
    c.coordinates = random_coordinates(random, c);
    for (std::int64_t i = 0; i < c.coordinates.size() && flag(); ++i)
      c.coordinates.set(i, real(0.25F));
    c.input_indices.resize(c.layouts.indices ? c.layouts.indices->shape[0] : 0);
    for (std::int64_t& image : c.input_indices)
      image = integer(0, std::max<std::int64_t>(input.shape[0] - 1, 0));
  }
  if (!std::holds_alternative<MaxUnpool>(c.op) || c.input.size() == 0) return;
  c.input_indices.resize(c.input.size());
  const std::int64_t last = std::max<std::int64_t>(oracle::count(c.layouts.output.shape) - 1, 0);
  const std::int64_t greatest = flag() ? last : last / 4;
  for (std::int64_t& index : c.input_indices) index = random.between(0, greatest);
  if (flag()) c.input_indices.back() = integer(-1, 100);
}

}  // namespace respool::test
