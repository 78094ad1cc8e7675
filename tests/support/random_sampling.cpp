#include <algorithm>
#include <cmath>
#include <limits>

#include "tests/support/generate.hpp"

namespace respool::test {
namespace {

double wild_coordinate(Random& r) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const double size = r.pick({std::nan(""), kInfinity, 3e38, 1e19, 0x1p31, 0x1p24, 4e4, 300.0});
  return r.one_in(2) ? size : -size;
}

RoiAlign random_roi_align(Random& r) {
  RoiAlign op;
  op.mode = r.one_in(4) ? RoiMode::max : RoiMode::avg;
  op.output_height = r.pick({1, 1, 2, 3, 7, 7, 14});
  op.output_width = r.pick({1, 1, 2, 5, 7, 7, 14, 37});
  op.sampling_ratio = r.pick({0, 0, 0, 1, 2, 2, 3, 5});
  op.spatial_scale = r.pick({1.0, 0.25, 0.0625, 0.3});
  op.coordinate_transformation_mode = r.up_to(RoiCoordinateMode::output_half_pixel);
  return op;
}

void fill_rois(Random& r, const RoiAlign& op, const Dims& input, Tensor& rois) {
  for (std::int64_t i = 0; i < rois.size(); i += 4) {
    const bool on_halves = r.one_in(3);
    for (const int axis : {0, 1}) {
      const auto length = static_cast<double>(input[3 - axis]);
      const double begin = r.real(-0.2 * length - 2, length);
      const double longest = r.pick({1.0, 20.0, 20.0, length, 2 * length, -length});
      const double end = begin + r.real(0, longest);
      const auto stored = [&](double at) {
        return (on_halves ? std::round(2 * at) / 2 : at) / op.spatial_scale;
      };
      rois.set(i + axis, stored(begin));
      rois.set(i + axis + 2, stored(end));
    }
  }
}

void fill_grid(Random& r, Tensor& grid) {
  const double reach = r.pick({1.0, 1.2, 1.2, 5.0});
  const bool on_eighths = r.one_in(4);
  for (std::int64_t i = 0; i < grid.size(); ++i) {
    const double at = r.real(-reach, reach);
    grid.set(i, on_eighths ? std::round(8 * at) / 8 : at);
  }
}

}  // namespace

Tensor random_coordinates(Random& random, const Case& c) {
  Tensor coordinates(c.layouts.coordinates->type, c.layouts.coordinates->shape);
  if (const auto* op = std::get_if<RoiAlign>(&c.op)) {
    fill_rois(random, *op, c.layouts.input.shape, coordinates);
  } else {
    fill_grid(random, coordinates);
  }
  const std::int64_t spacing = random.pick({0, 0, 5, 40});
  for (std::int64_t i = 0; spacing > 0 && i < coordinates.size(); ++i) {
    if (random.one_in(spacing)) coordinates.set(i, wild_coordinate(random));
  }
  return coordinates;
}

void add_random_sampling(Random& random, Family family, std::int64_t outputs, Case& c) {
  const Layout& input = c.layouts.input;
  Layout coordinates{random.one_in(4) ? random.up_to(DataType::bfloat16) : input.type};
  if (family == Family::roi_align) {
    const RoiAlign op = random_roi_align(random);
    const std::int64_t most =
        std::min<std::int64_t>(1 + outputs / (op.output_height * op.output_width), 40);
    const std::int64_t boxes =
        input.shape[0] == 0 || random.one_in(20) ? 0 : random.between(1, most);
    c.op = op;
    coordinates.shape = {boxes, 4};
    c.layouts.indices = Layout{DataType::int64, {boxes}};
    c.input_indices.resize(boxes);
    for (std::int64_t& image : c.input_indices) image = random.between(0, input.shape[0] - 1);
  } else {
    c.op = GridSample{random.up_to(GridMode::cubic), random.up_to(PaddingMode::reflection),
                      random.one_in(2)};
    coordinates.shape = {input.shape[0]};
    std::int64_t left = outputs / std::max<std::int64_t>(input.shape[0], 1);
    for (std::size_t axis = 2; axis < input.shape.size(); ++axis) {
      const std::int64_t most = axis + 1 == input.shape.size() ? left : random.pick({1, 4, 30});
      coordinates.shape.push_back(random.between(1, std::max<std::int64_t>(most, 1)));
      left /= coordinates.shape[axis - 1];
    }
    coordinates.shape.push_back(std::ssize(input.shape) - 2);
  }
  c.layouts.coordinates = coordinates;
}

}  // namespace respool::test
