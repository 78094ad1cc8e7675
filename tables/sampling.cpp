#include "tables/sampling.hpp"

#include <cmath>

#include "tables/checks.hpp"
#include "tables/types.hpp"

namespace respool {
namespace {

// With these, a box has under 2^24 samples along an axis.
constexpr std::int64_t kMostBins = 1 << 14;
constexpr std::int64_t kMostSamplingRatio = 1 << 8;

Status check_range(const char* attribute, std::int64_t value, int least, std::int64_t most) {
  if (value < least) {
    return invalid("%s is %s, but must be at least %d", attribute, Text(value).c_str(), least);
  }
  if (value <= most) return {};
  return unsupported("%s is %s, but the limit is %s", attribute, Text(value).c_str(),
                     Text(most).c_str());
}

Status read_shape(const RoiAlign& op, const Dims& input, const Dims& rois, Dims& shape) {
  RESPOOL_TRY(check_enum("mode", op.mode));
  RESPOOL_TRY(check_enum("coordinate_transformation_mode", op.coordinate_transformation_mode));
  RESPOOL_TRY(check_range("output_height", op.output_height, 1, kMostBins));
  RESPOOL_TRY(check_range("output_width", op.output_width, 1, kMostBins));
  RESPOOL_TRY(check_range("sampling_ratio", op.sampling_ratio, 0, kMostSamplingRatio));
  if (!std::isfinite(op.spatial_scale)) {
    return invalid("spatial_scale is %g, but must be finite", op.spatial_scale);
  }
  if (input.size() != 4) {
    return invalid("input shape is %s, but RoiAlign needs [N, C, H, W]", Text(input).c_str());
  }
  if (rois.size() != 2 || rois[1] != 4) {
    return invalid("rois shape is %s, but must be [boxes, 4]", Text(rois).c_str());
  }
  shape = {rois[0], input[1], op.output_height, op.output_width};
  return {};
}

Status read_shape(const GridSample& op, const Dims& input, const Dims& grid, Dims& shape) {
  RESPOOL_TRY(check_enum("mode", op.mode));
  RESPOOL_TRY(check_enum("padding_mode", op.padding_mode));
  const std::size_t rank = input.size();
  if (rank != 4 && rank != 5) {
    return (rank < 3 ? invalid : unsupported)(
        "input shape is %s, but GridSample needs [N, C, H, W] or [N, C, D, H, W]",
        Text(input).c_str());
  }
  const int spatial = static_cast<int>(rank) - 2;
  if (grid.size() != rank || grid[0] != input[0] || grid[rank - 1] != spatial) {
    return invalid("grid shape is %s, but for input shape %s it must be [%s, %s, %d]",
                   Text(grid).c_str(), Text(input).c_str(), Text(input[0]).c_str(),
                   spatial == 2 ? "H, W" : "D, H, W", spatial);
  }
  shape = input;
  for (std::size_t axis = 2; axis < rank; ++axis) shape[axis] = grid[axis - 1];
  return {};
}

Status check_float(const char* what, DataType type) {
  if (is_float(type)) return {};
  return unsupported("%s type is %s, but must be a float type", what, name(type));
}

Status check_batch_indices(const std::optional<Layout>& indices, std::int64_t boxes) {
  if (!indices) return invalid("indices is absent, but RoiAlign needs its batch_indices there");
  if (indices->type != DataType::int64) {
    return invalid("batch_indices type is %s, but must be int64", name(indices->type));
  }
  return check_same_shape("batch_indices shape", indices->shape, {boxes});
}

}  // namespace

Result<Dims> sampling_shape(const Operator& op, const Dims& input_shape,
                            const Dims& coordinates_shape) {
  RESPOOL_TRY(check_shape("input shape", input_shape));
  RESPOOL_TRY(check_shape("coordinates shape", coordinates_shape));
  Dims shape;
  const auto* boxes = std::get_if<RoiAlign>(&op);
  RESPOOL_TRY(boxes != nullptr ? read_shape(*boxes, input_shape, coordinates_shape, shape)
                               : read_shape(*std::get_if<GridSample>(&op), input_shape,
                                            coordinates_shape, shape));
  for (std::size_t axis = 2; axis < input_shape.size(); ++axis) {
    if (input_shape[axis] == 0 && !is_empty(shape)) {
      return invalid("input shape is %s, but a sampled axis must not be empty",
                     Text(input_shape).c_str());
    }
    if (input_shape[axis] > kLongestSampledAxis) {
      return unsupported("input shape is %s, but the limit for a sampled axis is 2^21",
                         Text(input_shape).c_str());
    }
  }
  RESPOOL_TRY(check_shape("output shape", shape));
  return shape;
}

Status check_sampling(const Operator& op, const Layouts& layouts) {
  if (!layouts.coordinates) {
    return invalid("coordinates is absent, but the operator needs its %s there",
                   coordinates_name(op));
  }
  const Result<Dims> shape = sampling_shape(op, layouts.input.shape, layouts.coordinates->shape);
  RESPOOL_TRY(shape.status());
  RESPOOL_TRY(check_same_shape("output shape", layouts.output.shape, *shape));
  RESPOOL_TRY(check_float("input", layouts.input.type));
  RESPOOL_TRY(check_float(coordinates_name(op), layouts.coordinates->type));
  RESPOOL_TRY(check_same_type(layouts));
  if (std::holds_alternative<RoiAlign>(op))
    return check_batch_indices(layouts.indices, (*shape)[0]);
  return layouts.indices ? invalid("indices is given, but GridSample takes none") : Status{};
}

}  // namespace respool
