#include "tests/support/frames.hpp"

#include <cmath>

#include "tests/support/generate.hpp"

namespace respool::test {
namespace {

using enum DataType;

struct Format {
  DataType type;
  bool halves_height;
  bool halves_width;
  std::int64_t luma_step;
  std::int64_t chroma_step;
  std::int64_t v_after_u;
};

// In the order of FrameFormat.
constexpr std::array<Format, kFrameFormats.size()> kFormats{{
    {uint8, true, true, 1, 2, 1},
    {uint8, true, true, 1, 2, -1},
    {uint8, true, true, 1, 1, 0},
    {uint8, false, true, 2, 4, 2},
    {uint8, false, true, 1, 1, 0},
    {uint8, false, false, 1, 1, 0},
    {uint16, true, true, 1, 2, 1},
    {uint16, true, true, 1, 1, 0},
}};

std::int64_t chroma_length(std::int64_t length, bool halved) {
  return halved ? (length + 1) / 2 : length;
}

Dims pixel_strides(Pixels pixels, const Dims& shape) {
  if (pixels == Pixels::planar) return {shape[1] * shape[2], shape[2], 1};
  const std::int64_t step = pixels == Pixels::rgbx ? 4 : 3;
  return {pixels == Pixels::bgr ? -1 : 1, step * shape[2], step};
}

// Upside down, mirrored, or stored on its side.
void turn(Random& r, Layouts& layouts) {
  const std::int64_t down = r.pick({1, -1});
  const std::int64_t across = r.pick({1, -1});
  const bool transposed = r.one_in(2);
  for (Layout* plane : {&layouts.input, &*layouts.u, &*layouts.v}) {
    const std::int64_t step = plane->strides[1];
    if (transposed) plane->strides = {step, step * plane->shape[0]};
    plane->strides = {down * plane->strides[0], across * plane->strides[1]};
  }
}

// Planes that have nothing in common, not even their shapes.
void scatter(Random& r, Case& c) {
  c.v_after_u = 0;
  const Dims luma = c.layouts.input.shape;
  for (Layout* plane : {&*c.layouts.u, &*c.layouts.v}) {
    plane->shape = {chroma_length(luma[0], r.one_in(2)), chroma_length(luma[1], r.one_in(2))};
  }
  for (Layout* plane : {&c.layouts.input, &*c.layouts.u, &*c.layouts.v}) {
    Layouts pair{{plane->type, plane->shape}, {c.layouts.output.type, c.layouts.output.shape}};
    add_random_strides(r, pair, false);
    *plane = pair.input;
    c.layouts.output = pair.output;
  }
}

void add_random_colours(Random& r, Case& c) {
  auto& op = std::get<ResizeYuv>(c.op);
  c.extrapolation_values = std::make_shared<std::vector<double>>(r.pick({0, 0, 1, 3, 3}));
  for (double& value : *c.extrapolation_values) value = r.real(-20, 280);
  op.extrapolation_values = *c.extrapolation_values;
  if (op.extrapolation_values.empty()) op.extrapolation_value = r.pick({0.0, 114.0, 300.0});

  const DataType type = c.layouts.output.type;
  if (type != int8 && r.one_in(2)) return;
  const auto scales = r.pick<std::size_t>({3, 3, 1, 0});
  const auto biases = r.pick<std::size_t>({3, 3, 1, scales == 0 ? 1U : 0U});
  const double unit = oracle::is_float(type) ? r.pick({1.0, 1.0 / 255}) : 1;
  c.channel_values = std::make_shared<std::vector<float>>();
  for (std::size_t i = 0; i < scales + biases; ++i) {
    const double value = i < scales ? r.real(-0.5, 1.5) : r.real(-128, 64);
    c.channel_values->push_back(static_cast<float>(value * unit));
  }
  op.channel_scale = std::span(*c.channel_values).first(scales);
  op.channel_bias = std::span(*c.channel_values).last(biases);
}

}  // namespace

Case frame_case(ResizeYuv op, FrameFormat format, const Dims& shape, DataType output_type,
                Pixels pixels, std::int64_t padding) {
  const Format& f = kFormats[static_cast<std::size_t>(format)];
  if (format == FrameFormat::i010) op.bits = 10;
  const auto plane = [&](const Dims& extents, std::int64_t step) {
    return Layout{f.type, extents, {step * (extents[1] + padding), step}};
  };
  const Layout chroma =
      plane({chroma_length(shape[0], f.halves_height), chroma_length(shape[1], f.halves_width)},
            f.chroma_step);
  const Dims rgb = oracle::shape_of(op, shape);
  return {.op = op,
          .layouts = {.input = plane(shape, f.luma_step),
                      .output = {output_type, rgb, pixel_strides(pixels, rgb)},
                      .u = chroma,
                      .v = chroma},
          .v_after_u = f.v_after_u};
}

void fill_frame(Random& random, Case& c) {
  const auto noise = [&](const Layout& layout) {
    Tensor plane(layout.type, layout.shape);
    const std::int64_t bits = std::get<ResizeYuv>(c.op).bits.value_or(8 * plane.width);
    for (std::int64_t i = 0, n = plane.size(); i < n; ++i) {
      plane.set(i, static_cast<double>(random.between(0, (std::int64_t{1} << bits) - 1)));
    }
    apply_broadcast(layout, plane);
    return plane;
  };
  c.input = noise(c.layouts.input);
  c.u = noise(*c.layouts.u);
  c.v = noise(*c.layouts.v);
}

Case random_frame(Random& random, const Dims& shape) {
  const ResizeYuv op = random_frame_resize(random, shape);
  const FrameFormat format = random.one_in(4) ? FrameFormat::nv12 : random.up_to(FrameFormat::i010);
  const DataType type = random.one_in(2) ? random.pick({float32, uint8}) : random.up_to(int8);
  const Pixels pixels = random.one_in(3) ? Pixels::planar : random.up_to(Pixels::rgbx);
  Case c = frame_case(op, format, shape, type, pixels, random.pick({0, 0, 1, 13}));
  if (format == FrameFormat::i010 && random.one_in(3)) {
    std::get<ResizeYuv>(c.op).bits = random.between(8, 16);
  }
  // A plan cannot know from their strides whether U and V are neighbours.
  if (random.one_in(5)) c.v_after_u = 0;
  if (random.one_in(5)) turn(random, c.layouts);
  if (random.one_in(8)) scatter(random, c);
  add_random_colours(random, c);
  return c;
}

}  // namespace respool::test
