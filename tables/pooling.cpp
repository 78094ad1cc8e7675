#include "tables/pooling.hpp"

#include <cmath>
#include <type_traits>

#include "tables/checks.hpp"
#include "tables/types.hpp"
#include "tables/windows.hpp"

namespace respool {
namespace {

// Any pooling operator: its windows, and what is done with them.
struct Pooling {
  PoolAxes axes{};
  Dims shape{};
  Fold fold = Fold::max;
  std::optional<double> p{};
  std::optional<Quantization> quantization{};
  std::int64_t storage_order = 0;
};

// The operators are told apart by the attributes that they have.
template <class Op>
Status read_operator(const Op& op, const Dims& input_shape, Pooling& pooling) {
  if constexpr (requires { op.p; }) {
    pooling.fold = Fold::sum;
    pooling.p = op.p;
  }
  if constexpr (requires { op.quantization; }) {
    pooling.fold = Fold::sum;
    pooling.quantization = op.quantization;
  }
  if constexpr (requires { op.storage_order; }) pooling.storage_order = op.storage_order;

  if constexpr (requires { op.auto_pad; }) {
    Windowing windowing{op.kernel_shape, op.strides,   op.pads, op.dilations,
                        op.auto_pad,     op.ceil_mode, false,   op.output_shape};
    if constexpr (requires { op.count_include_pad; }) {
      windowing.count_include_pad = op.count_include_pad;
    }
    return read_windows(windowing, input_shape, pooling.axes);
  } else if constexpr (requires { op.output_size; }) {
    return read_adaptive_windows(op.output_size, input_shape, pooling.axes);
  } else {
    return read_global_windows(input_shape, pooling.axes);
  }
}

Status check_positive(const char* attribute, double value) {
  if (std::isfinite(value) && value > 0) return {};
  return invalid("%s is %g, but must be positive and finite", attribute, value);
}

Status read_pooling(const Operator& op, const Dims& input_shape, Pooling& pooling) {
  RESPOOL_TRY(std::visit(
      [&](const auto& which) { return read_operator(which, input_shape, pooling); }, op));
  if (pooling.p) RESPOOL_TRY(check_positive("p", *pooling.p));
  if (pooling.quantization) {
    RESPOOL_TRY(check_positive("x_scale", pooling.quantization->x_scale));
    RESPOOL_TRY(check_positive("y_scale", pooling.quantization->y_scale));
  }
  if (pooling.storage_order != 0 && pooling.storage_order != 1) {
    return invalid("storage_order is %s, but must be 0 or 1", Text(pooling.storage_order).c_str());
  }
  pooling.shape = input_shape;
  for (std::size_t i = kFirstSpatialAxis; i < input_shape.size(); ++i) {
    pooling.shape[i] = pooling.axes[i].out_length;
  }
  if (is_empty(input_shape) && !is_empty(pooling.shape)) {
    return invalid("input shape is %s, but a pooled axis must not be empty",
                   Text(input_shape).c_str());
  }
  return {};
}

Status check_zero_point(const char* attribute, std::int32_t value, DataType type) {
  const ValueRange range = range_of(type);
  if (range.lowest <= value && value <= range.highest) return {};
  return invalid("%s is %d, but for %s it must lie in [%g, %g]", attribute, value, name(type),
                 range.lowest, range.highest);
}

Status check_type(const Pooling& pooling, DataType type) {
  const auto needs = [&](bool accepted, const char* others) {
    if (accepted || is_float(type)) return Status{};
    return unsupported("input type is %s, but must be a float type%s", name(type), others);
  };
  if (pooling.p) return needs(false, "");
  if (pooling.fold == Fold::max) {
    return needs(is_integer(type) || type == DataType::boolean, ", an integer type or bool");
  }
  return needs(is_narrow_integer(type), " or an integer of 8 or 16 bits");
}

Status pose_arithmetic(const Pooling& pooling, DataType type, Problem& problem) {
  RESPOOL_TRY(check_type(pooling, type));
  problem.fold = pooling.fold;
  // A root of less than one magnifies the rounding error of its sum.
  problem.precise = !fits_float32(type) || pooling.p.value_or(1) < 1;
  if (pooling.quantization) {
    if (!is_8_bit_integer(type)) {
      return invalid(
          "quantization (x_scale, y_scale and the zero points) needs uint8 or int8, "
          "but input type is %s",
          name(type));
    }
    RESPOOL_TRY(check_zero_point("x_zero_point", pooling.quantization->x_zero_point, type));
    RESPOOL_TRY(check_zero_point("y_zero_point", pooling.quantization->y_zero_point, type));
    problem.finish = Finish::requantize;
    problem.quantization = *pooling.quantization;
  } else if (pooling.p) {
    problem.finish = Finish::root;
    problem.power = pooling.p;
  } else if (pooling.fold == Fold::sum) {
    problem.mean = is_float(type);
    problem.finish = problem.mean ? Finish::convert : Finish::divide;
  }
  return {};
}

void set_index_steps(const Dims& shape, bool column_major, Problem& problem) {
  const std::size_t rank = shape.size();
  std::int64_t step = 1;
  std::int64_t plane = 1;
  for (std::size_t i = rank; i-- > 0;) {
    const bool reversed = column_major && i >= kFirstSpatialAxis;
    const std::size_t axis = reversed ? rank - 1 + kFirstSpatialAxis - i : i;
    problem.axes[axis].index_step = shape[axis] == 1 ? 0 : step;
    if (axis == kFirstSpatialAxis - 1) plane = step;
    step *= shape[axis];
  }
  // Beside float32 values, kernels carry positions within a plane in 32 bits.
  if (plane > kMostExtent) problem.precise = true;
}

// Whether each output is one input: its own or, if it `may_broadcast`, the only one.
bool copies(const Windows& axis, bool may_broadcast) {
  if (axis.adaptive) return axis.in_length == 1 && (may_broadcast || axis.out_length == 1);
  return axis.kernel == 1 && axis.in_length == axis.out_length && axis.all_full();
}

}  // namespace

Status pool_shape(const Operator& op, const Dims& input_shape, Dims& shape) {
  Pooling pooling;
  RESPOOL_TRY(read_pooling(op, input_shape, pooling));
  shape = pooling.shape;
  return {};
}

Status pose_pool(const Operator& op, const Layouts& layouts, Arena& arena, Problem& problem) {
  const Dims& input_shape = layouts.input.shape;
  Pooling pooling;
  RESPOOL_TRY(read_pooling(op, input_shape, pooling));
  RESPOOL_TRY(check_same_shape("output shape", layouts.output.shape, pooling.shape));
  RESPOOL_TRY(check_same_type(layouts));
  RESPOOL_TRY(pose_arithmetic(pooling, layouts.input.type, problem));
  problem.with_indices = layouts.indices && pooling.fold == Fold::max;
  if (problem.with_indices) {
    RESPOOL_TRY(check_same_shape("indices shape", layouts.indices->shape, pooling.shape));
  }
  if (is_empty(pooling.shape)) return {};

  // Powers and positions arise in a fold, so those operators keep one even if it only copies.
  bool needs_fold = problem.power || problem.with_indices;
  const bool may_broadcast = !broadcast_is_costly(input_shape, pooling.shape);
  for (std::size_t i = 0; i < input_shape.size(); ++i) {
    problem.axes[i] = {.in_length = input_shape[i], .out_length = pooling.shape[i]};
    if (i < kFirstSpatialAxis) continue;
    if (copies(pooling.axes[i], may_broadcast) && !(needs_fold && i + 1 == input_shape.size()))
      continue;
    problem.axes[i].windows = arena.copy(pooling.axes[i]);
    if (problem.axes[i].windows == nullptr) return out_of_memory("a plan's tables");
    needs_fold = false;
  }
  if (problem.with_indices) set_index_steps(input_shape, pooling.storage_order == 1, problem);
  return {};
}

}  // namespace respool
