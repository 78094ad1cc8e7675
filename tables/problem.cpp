#include "tables/problem.hpp"

#include "tables/built_operators.hpp"
#include "tables/checks.hpp"
#include "tables/float_guard.hpp"
#include "tables/frames.hpp"
#include "tables/pooling.hpp"
#include "tables/resize.hpp"
#include "tables/sampling.hpp"
#include "tables/unpooling.hpp"

namespace respool {

Result<Dims> output_shape(const Operator& op, const Dims& input_shape) noexcept {
  const FloatGuard guard;
  RESPOOL_TRY(check_built(op));
  RESPOOL_TRY(check_shape("input shape", input_shape));
  if (samples(op)) {
    return invalid("the shape of %s is missing, but the output's depends on it",
                   coordinates_name(op));
  }
  Dims shape;
  if constexpr (is_built(OperatorGroup::resize)) {
    if (const auto* resize = std::get_if<Resize>(&op)) {
      RESPOOL_TRY(resize_shape(*resize, input_shape, shape));
    }
  }
  if constexpr (is_built(OperatorGroup::pool)) {
    if (group_of(op) == OperatorGroup::pool) RESPOOL_TRY(pool_shape(op, input_shape, shape));
  }
  if constexpr (is_built(OperatorGroup::unpool)) {
    if (const auto* unpool = std::get_if<MaxUnpool>(&op)) {
      RESPOOL_TRY(unpool_shape(*unpool, input_shape, shape));
    }
  }
  if constexpr (is_built(OperatorGroup::yuv)) {
    if (const auto* frame = std::get_if<ResizeYuv>(&op))
      RESPOOL_TRY(frame_shape(*frame, input_shape, shape));
  }
  RESPOOL_TRY(check_shape("output shape", shape));
  return shape;
}

Result<Dims> sampled_shape(const Operator& op, [[maybe_unused]] const Dims& input_shape,
                           [[maybe_unused]] const Dims& coordinates_shape) noexcept {
  const FloatGuard guard;
  if (!samples(op)) {
    return invalid("coordinates is given, but only RoiAlign and GridSample take it");
  }
  if constexpr (is_built(OperatorGroup::sample)) {
    return sampling_shape(op, input_shape, coordinates_shape);
  } else {
    return check_built(op);
  }
}

bool broadcast_is_costly(const Dims& input, const Dims& output) {
  double shrinking = 1;
  for (std::size_t i = 0; i < input.size(); ++i) {
    if (input[i] > 1) shrinking *= static_cast<double>(input[i]) / static_cast<double>(output[i]);
  }
  return shrinking > 2;
}

Status pose(const Operator& op, const Layouts& layouts, [[maybe_unused]] Arena& arena,
            Problem& problem) {
  if (layouts.coordinates) {
    return invalid("coordinates is given, but only RoiAlign and GridSample take it");
  }
  if constexpr (is_built(OperatorGroup::resize)) {
    if (const auto* resize = std::get_if<Resize>(&op)) {
      RESPOOL_TRY(pose_resize(*resize, layouts, arena, problem));
    }
  }
  if constexpr (is_built(OperatorGroup::pool)) {
    if (group_of(op) == OperatorGroup::pool) RESPOOL_TRY(pose_pool(op, layouts, arena, problem));
  }
  if constexpr (is_built(OperatorGroup::unpool)) {
    if (const auto* unpool = std::get_if<MaxUnpool>(&op)) {
      RESPOOL_TRY(pose_unpool(*unpool, layouts, problem));
    }
  }
  if (layouts.indices && !problem.with_indices) {
    return invalid("indices is given, but only the max operators, MaxUnpool and RoiAlign take it");
  }
  if (layouts.indices && layouts.indices->type != DataType::int64) {
    return invalid("indices type is %s, but must be int64", name(layouts.indices->type));
  }
  return {};
}

}  // namespace respool
