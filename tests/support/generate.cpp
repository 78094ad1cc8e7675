// Chooses the shape and types of a case, and puts its parts together.
#include "tests/support/generate.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "tests/support/frames.hpp"

namespace respool::test {
namespace {

using enum DataType;

// Of every 512 cases, most are tiny, 32 span several tiles and one is worth several threads.
enum class Size { tiny, medium, large };

Size size_of_case(std::int64_t index) {
  if (index % 512 == 99) return Size::large;
  return index % 16 == 7 ? Size::medium : Size::tiny;
}

Dims tiny_shape(Random& r) {
  if (r.one_in(100)) return {r.between(0, 1), r.between(0, 2), r.between(0, 3), r.between(1, 3)};
  Dims shape{r.pick({1, 1, 1, 2, 3}), r.pick({1, 1, 2, 3, 3, 4, 5, 7, 8, 9, 16, 17})};
  const std::int64_t spatial = r.one_in(30) ? r.between(4, 6) : r.pick({1, 1, 2, 2, 2, 2, 3});
  for (std::int64_t i = 1; i <= spatial; ++i) {
    const bool long_row = i == spatial && r.one_in(2);
    shape.push_back(r.between(1, spatial > 3 || r.one_in(5) ? 3 : long_row ? 70 : 10));
  }
  return shape;
}

// Images, wide strips, tall strips, feature maps, small planes, signals and volumes.
Dims medium_shape(Random& r) {
  switch (r.between(0, 7)) {
    case 0:
    case 1:
      return {r.pick({1, 1, 2}), r.between(1, 4), r.between(20, 150), r.between(100, 500)};
    case 2:
      return {1, r.between(1, 12), r.between(2, 12), r.between(500, 2000)};
    case 3:
      return {1, r.between(1, 12), r.between(200, 1500), r.between(1, 20)};
    case 4:
      return {r.pick({1, 1, 2}), r.between(20, 300), r.between(6, 40), r.between(6, 40)};
    case 5:
      return {r.between(1, 9), r.between(20, 300), r.between(1, 8), r.between(1, 8)};
    case 6:
      return {r.between(1, 3), r.between(1, 70), r.between(100, r.pick({2000, 2000, 30000}))};
    default:
      return {1, r.between(1, 24), r.between(3, 20), r.between(3, 24), r.between(3, 40)};
  }
}

DataType random_type(Random& r, Family family) {
  switch (family) {
    case Family::nearest:
    case Family::unpool:
      return r.one_in(2) ? r.pick({float32, float16, uint8}) : r.up_to(complex128);
    case Family::fused:
      return r.one_in(2) ? uint8 : r.up_to(int64);
    case Family::pillow:
      return r.one_in(4) ? r.pick({uint16, r.up_to(int32)}) : uint8;
    case Family::opencv:
    case Family::pytorch:
      return r.one_in(4) ? r.up_to(int16) : uint8;
    case Family::linear:
    case Family::cubic:
    case Family::lanczos:
    case Family::area:
    case Family::argmax:
    case Family::threshold:
      return r.one_in(4)
                 ? r.up_to(int64)
                 : r.pick({float32, float32, float32, float16, bfloat16, uint8, uint8, int8});
    case Family::quantized:
      return r.pick({uint8, int8});
    case Family::lp:
    case Family::roi_align:
    case Family::grid_sample:
      return r.one_in(3) ? float32 : r.up_to(bfloat16);
    case Family::max:
    case Family::max_indices:
      return r.one_in(4) ? float32 : r.up_to(r.one_in(3) ? boolean : int8);
    default:
      return r.one_in(4) ? float32 : r.up_to(r.one_in(3) ? int16 : int8);
  }
}

bool gives_labels(Family family) { return family == Family::argmax || family == Family::threshold; }

Operator random_operator(Random& r, Family family, const Layout& input, std::size_t untouched) {
  if (gives_labels(family)) {
    const ResizeMode mode = r.one_in(3) ? ResizeMode::linear : r.up_to(ResizeMode::area);
    return random_resize(r, mode, input.shape, untouched);
  }
  if (family > Family::fused) return random_pool(r, family, input.type, input.shape, untouched);
  if (family == Family::fused && input.type == uint8 && r.one_in(3)) {
    family = r.pick({Family::pillow, Family::opencv, Family::pytorch});
  }
  if (family >= Family::pillow && family <= Family::pytorch) {
    const Convention library = family == Family::opencv    ? Convention::opencv
                               : family == Family::pytorch ? Convention::pytorch
                               : r.one_in(3)               ? Convention::pillow12
                                                           : Convention::pillow;
    return random_library_resize(r, library, input.shape, untouched);
  }
  const ResizeMode mode =
      family == Family::fused ? r.up_to(ResizeMode::area) : static_cast<ResizeMode>(family);
  return random_resize(r, mode, input.shape, untouched);
}

// A narrow range makes many duplicates. A max pool's indices stay in their own planes.
std::vector<std::int64_t> random_unpool_indices(Random& r, const Case& c) {
  MaxUnpool op = std::get<MaxUnpool>(c.op);
  if (op.convention == Convention::onnx) op.output_shape = {};
  const std::int64_t last = oracle::count(oracle::shape_of(op, c.input.shape)) - 1;
  std::vector<std::int64_t> indices(c.input.size());
  if (last < 0 && !indices.empty()) throw oracle::Invalid("no index is in range");
  const std::int64_t first = r.one_in(4) ? std::max<std::int64_t>(0, last - 5) : 0;
  for (std::int64_t& index : indices) index = r.between(first, last);
  if (indices.empty() || r.one_in(2)) return indices;
  const std::int64_t planes = c.input.shape[0] * c.input.shape[1];
  const std::int64_t plane = (last + 1) / planes;
  for (std::int64_t i = 0; i < std::ssize(indices); ++i) {
    indices[i] = i / (std::ssize(indices) / planes) * plane + indices[i] % plane;
  }
  return indices;
}

void check_size(Size size, const Dims& shape) {
  const std::int64_t most = size == Size::tiny ? 6000 : size == Size::medium ? 160000 : 900000;
  if (oracle::count(shape) > most) throw oracle::Undecided("too large");
}

Placement random_placement(Random& r) {
  return {.at_end = r.one_in(2), .gap = r.one_in(6) ? r.pick({1U, 2U, 3U, 4U, 7U}) : 0};
}

Case draw_frame(Random& r, Size size) {
  const std::int64_t side = size == Size::tiny ? 1 : size == Size::medium ? 60 : 400;
  const Dims shape{r.between(side, 2 * side + 12), r.between(side, 3 * side + r.pick({8, 90}))};
  Case c = random_frame(r, shape);
  const Layouts& layouts = c.layouts;
  check_size(size, layouts.output.shape);
  if (oracle::count(layouts.output.shape) == 0 && !r.one_in(8))
    throw oracle::Undecided("too often empty");
  oracle::check_decided(std::get<ResizeYuv>(c.op), shape, layouts.u->shape, layouts.v->shape);
  c.placement = random_placement(r);
  fill_frame(r, c);
  return c;
}

// Throws if the draw is invalid or too large.
Case draw(Random& r, Family family, Size size) {
  if (family == Family::frame) return draw_frame(r, size);
  const bool padded = family == Family::padded;
  if (padded)
    family =
        r.pick({Family::nearest, Family::linear, Family::fused, Family::fused, Family::threshold});
  Dims shape = size == Size::tiny ? tiny_shape(r) : medium_shape(r);
  if (size == Size::large) shape[r.pick({0, 2})] *= 1 + 400000 / oracle::count(shape);
  const bool samples = family == Family::roi_align || family == Family::grid_sample;
  const bool blocked = !samples && shape.size() < kMaxRank && r.one_in(8);
  if (blocked) {
    shape.push_back(r.pick({4, 8, 8, 16, 16}));
    shape[1] = (shape[1] + 7) / 8;
  }
  check_size(size, shape);

  Case c;
  c.layouts.input = {random_type(r, family), shape};
  if (samples) {
    add_random_sampling(r, family, size == Size::tiny ? 200 : 100000 / shape[1], c);
  } else {
    c.op = random_operator(r, family, c.layouts.input, blocked ? 1 : 0);
  }
  if (padded) add_random_margins(r, shape, std::get<Resize>(c.op));
  const Dims output_shape =
      oracle::shape_of(c.op, shape, samples ? c.layouts.coordinates->shape : Dims{});
  if (samples && oracle::count(shape) == 0 && oracle::count(output_shape) > 0) {
    throw oracle::Invalid("a sampled axis is empty");
  }
  check_size(size, output_shape);
  if (oracle::count(output_shape) == 0 && !r.one_in(8)) throw oracle::Undecided("too often empty");
  c.layouts.output = {c.layouts.input.type, output_shape};
  if (family == Family::fused) add_random_fusion(r, output_shape, c);
  if (gives_labels(family)) add_random_labels(r, family, c);
  if (padded) add_random_extrapolation_values(r, c);
  if (family == Family::max_indices) c.layouts.indices = Layout{int64, output_shape};
  if (family == Family::unpool) c.layouts.indices = Layout{int64, shape};
  add_random_strides(r, c.layouts, blocked);
  c.placement = random_placement(r);

  // A boolean has no value but 0 and 1 to extrapolate with.
  if (auto* op = std::get_if<Resize>(&c.op); op != nullptr && c.layouts.input.type == boolean) {
    op->extrapolation_value = op->extrapolation_value == 0 ? 0 : 1;
  }
  c.input = random_data(r, family, c.layouts.input.type, shape);
  if (gives_labels(family)) add_random_ties(r, c);
  apply_broadcast(c.layouts.input, c.input);
  if (family == Family::unpool) c.input_indices = random_unpool_indices(r, c);
  if (samples) c.coordinates = random_coordinates(r, c);
  if (const auto* op = std::get_if<Resize>(&c.op)) oracle::check_decided(*op, c.layouts.input);
  return c;
}

}  // namespace

Case generate(Family family, std::int64_t index) {
  const auto seed = static_cast<std::uint64_t>(setting("RESPOOL_TEST_SEED", 1));
  // It does not follow the number of families, so that a new one leaves the others' cases alone.
  constexpr std::uint64_t kSeedSpacing = 17;
  Random random(Random(seed * kSeedSpacing + static_cast<int>(family)).bits() + index);
  while (true) {
    try {
      return draw(random, family, size_of_case(index));
    } catch (const oracle::Invalid&) {
      continue;
    } catch (const oracle::Undecided&) {
      continue;
    }
  }
}

void apply_broadcast(const Layout& layout, Tensor& input) {
  for (std::size_t axis = 0; axis < layout.strides.size(); ++axis) {
    if (layout.strides[axis] != 0) continue;
    const auto [outer, length, inner] = oracle::seen_from(axis, input.shape);
    for (std::int64_t row = 0; inner > 0 && row < outer * length; ++row) {
      std::memmove(input.at(row * inner), input.at(row / length * length * inner),
                   inner * input.width);
    }
  }
}

double setting(const char* variable, double absent) {
  const char* text = std::getenv(variable);
  return text == nullptr ? absent : std::stod(text);
}

std::int64_t repetitions(std::int64_t usual) {
  const double scaled = static_cast<double>(usual) * setting("RESPOOL_TEST_SCALE", 1);
  return std::max<std::int64_t>(1, static_cast<std::int64_t>(scaled));
}

Dims random_host_shape(Random& random, const Dims& input, Dims own) {
  if (!random.one_in(10)) return {};
  for (std::size_t axis = 0; axis < own.size(); ++axis) {
    if (own[axis] != input[axis]) own[axis] += random.between(-1, 1);
  }
  return own;
}

}  // namespace respool::test
