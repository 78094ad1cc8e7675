#include "tests/oracle/oracle.hpp"

#include <algorithm>
#include <cmath>

#include "tests/oracle/families.hpp"

namespace respool::oracle {

bool samples(const Operator& op) {
  return std::holds_alternative<RoiAlign>(op) || std::holds_alternative<GridSample>(op);
}

Dims shape_of(const Operator& op, const Dims& input_shape, const Dims& coordinates_shape) {
  require(input_shape.size() <= kMaxRank, "the rank is at most 8");
  for (const std::int64_t length : input_shape) {
    require(length >= 0 && length <= kMaxExtent, "an extent is in range");
  }
  if (const auto* as = std::get_if<Resize>(&op))
    return (gives_labels(*as) ? labels_shape : resize_shape)(*as, input_shape);
  if (const auto* as = std::get_if<ResizeYuv>(&op)) return frame_shape(*as, input_shape);
  if (const auto* as = std::get_if<RoiAlign>(&op))
    return roi_align_shape(*as, input_shape, coordinates_shape);
  if (samples(op)) return grid_sample_shape(input_shape, coordinates_shape);
  require(input_shape.size() >= 3, "pooling needs a spatial axis");
  if (const auto* as = std::get_if<MaxUnpool>(&op)) return unpool_shape(*as, input_shape);
  return pool_shape(op, input_shape);
}

Answer answer(const Operator& op, const Tensor& input, DataType output_type,
              const std::vector<std::int64_t>& input_indices, const Tensor& coordinates,
              const Dims& input_strides) {
  const Dims shape = shape_of(op, input.shape, coordinates.shape);
  if (count(shape) == 0 && (samples(op) || input_indices.empty())) return {.shape = shape};
  if (const auto* as = std::get_if<Resize>(&op)) {
    return gives_labels(*as) ? labels(*as, input, output_type)
                             : resize(*as, input, input_strides, output_type);
  }
  require(output_type == input.type, "only a resize changes the type");
  if (const auto* as = std::get_if<MaxUnpool>(&op)) return unpool(*as, input, input_indices);
  if (!samples(op)) return pool(op, input);
  require(is_float(input.type) && is_float(coordinates.type), "sampling is for floats");
  require(input.size() > 0, "a sampled axis is not empty");
  if (const auto* as = std::get_if<RoiAlign>(&op))
    return roi_align(*as, input, coordinates, input_indices);
  return grid_sample(std::get<GridSample>(op), input, coordinates);
}

Dims entries_or_default(const Dims& given, std::size_t count, std::int64_t least) {
  if (given.empty()) return std::vector<std::int64_t>(count, least);
  require(given.size() == count, "an attribute has an entry for each axis");
  for (const std::int64_t entry : given) {
    require(entry >= least && entry <= kMaxExtent, "an attribute is in range");
  }
  return given;
}

Dims accept_host_shape(const Dims& own, const Dims& host, std::size_t first_free) {
  if (host.empty()) return own;
  require(host.size() == own.size(), "output_shape has the input's rank");
  for (std::size_t axis = 0; axis < own.size(); ++axis) {
    const std::int64_t leeway = axis < first_free ? 0 : 1;
    require(host[axis] >= std::max<std::int64_t>(own[axis] - leeway, 0) &&
                host[axis] <= own[axis] + leeway,
            "output_shape is within one");
  }
  return host;
}

void sum_along(std::size_t axis, const Windows& windows, Dims& shape, std::vector<double>& values) {
  const auto [outer, length, inner] = seen_from(axis, shape);
  shape[axis] = std::ssize(windows);
  std::vector<double> sums(count(shape));
  double* sum = sums.data();
  for (std::int64_t line = 0; line < outer; ++line) {
    for (const std::vector<Tap>& window : windows) {
      for (const Tap& tap : window) {
        const double* row = &values[(line * length + tap.position) * inner];
        for (std::int64_t i = 0; i < inner; ++i) sum[i] += tap.weight * row[i];
      }
      sum += inner;
    }
  }
  values = std::move(sums);
}

double magnitude(const std::vector<double>& values) {
  double largest = 0;
  for (const double value : values) {
    if (std::isfinite(value)) largest = std::max(largest, std::abs(value));
  }
  return largest;
}

}  // namespace respool::oracle
