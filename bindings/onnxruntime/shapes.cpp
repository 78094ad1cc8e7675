#include "shapes.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <variant>

namespace respool::ort {
namespace {

template <class Op>
concept Windowed = requires(Op op) {
  op.auto_pad;
};

// ONNX Runtime multiplies in float32. respool accepts a length within one of its own.
Dims scaled_shape(const Resize& op, const Dims& input_shape) {
  Dims shape = value_of(output_shape(op, input_shape));
  const auto rank = static_cast<std::int64_t>(shape.size());
  for (std::size_t i = 0; i < op.scales.size(); ++i) {
    const std::size_t axis = op.axes.empty() ? i : (op.axes[i] + rank) % rank;
    const float length = op.scales[i].value * static_cast<float>(input_shape[axis]);
    shape[axis] = std::clamp(static_cast<std::int64_t>(length), shape[axis] - 1, shape[axis] + 1);
  }
  return shape;
}

// Whether `values` has `count` entries, each from `least` up to respool's limit.
bool holds(const Dims& values, std::size_t count, std::int64_t least) {
  return values.size() == count && std::all_of(values.begin(), values.end(), [&](std::int64_t v) {
           return v >= least && v <= std::numeric_limits<std::int32_t>::max();
         });
}

bool is_well_formed(const Windowed auto& op, std::size_t rank) {
  const std::size_t axes = op.kernel_shape.size();
  return axes > 0 && rank == axes + 2 && holds(op.kernel_shape, axes, 1) &&
         (op.strides.empty() || holds(op.strides, axes, 1)) &&
         (op.dilations.empty() || holds(op.dilations, axes, 1)) &&
         (op.pads.empty() || holds(op.pads, 2 * axes, 0));
}

bool has_padding(const Windowed auto& op) {
  return std::any_of(op.pads.begin(), op.pads.end(), [](std::int64_t pad) { return pad != 0; });
}

// ONNX Runtime reads VALID as no padding, and so lets ceil_mode apply.
template <Windowed Pool>
Pool without_valid(Pool op) {
  if (op.auto_pad == AutoPad::valid && !has_padding(op)) op.auto_pad = AutoPad::notset;
  return op;
}

// ONNX Runtime's division rounds towards zero, so a window that overhangs by less than a stride
// still has an output.
Dims windowed_shape(const Windowed auto& op, const Dims& input_shape) {
  const bool divides = op.auto_pad == AutoPad::notset && !op.ceil_mode;
  if (!divides || !is_well_formed(op, input_shape.size())) {
    return value_of(output_shape(op, input_shape));
  }
  const auto entry = [](const Dims& values, std::size_t i, std::int64_t fallback) {
    return values.empty() ? fallback : values[i];
  };
  Dims shape = input_shape;
  const std::size_t axes = op.kernel_shape.size();
  for (std::size_t i = 0; i < axes; ++i) {
    const std::int64_t padded = shape[i + 2] + entry(op.pads, i, 0) + entry(op.pads, axes + i, 0);
    const std::int64_t span = (op.kernel_shape[i] - 1) * entry(op.dilations, i, 1) + 1;
    shape[i + 2] = (padded - span) / entry(op.strides, i, 1) + 1;
    if (shape[i + 2] < 0) return value_of(output_shape(op, input_shape));
  }
  return shape;
}

bool accepts_output_shape(const Operator& op) {
  if (const auto* resize = std::get_if<Resize>(&op)) return !resize->scales.empty();
  return std::visit([]<class Op>(const Op&) { return Windowed<Op>; }, op);
}

}  // namespace

Dims kernel_output_shape(const Operator& op, const Dims& input_shape) {
  if (const auto* resize = std::get_if<Resize>(&op)) return scaled_shape(*resize, input_shape);
  const auto pooled_shape = [&]<class Op>(const Op& pool) {
    if constexpr (Windowed<Op>) return windowed_shape(without_valid(pool), input_shape);
    return value_of(output_shape(op, input_shape));
  };
  return std::visit(pooled_shape, op);
}

Dims with_inferred_extents(Dims shape, const Node& node, const Operands& operands) {
  const bool ranks_agree =
      node.input_shape.size() == shape.size() && node.output_shape.size() == shape.size();
  const bool negotiable = accepts_output_shape(bind_operands(node.op, operands));
  if (!node.has_constant_operands || !ranks_agree || !negotiable) return shape;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    // An extent that follows from no known input extent was declared, and may be out of date.
    const std::int64_t extent = node.output_shape[axis];
    const bool inferred = extent >= 0 && node.input_shape[axis] == operands.input_shape[axis];
    if (inferred && std::abs(extent - shape[axis]) == 1) shape[axis] = extent;
  }
  return shape;
}

Operator with_output_shape(Operator op, const Dims& shape) {
  if (!accepts_output_shape(op)) return op;
  const auto impose = [&]<class Op>(Op& chosen) {
    if constexpr (Windowed<Op>) chosen = without_valid(chosen);
    if constexpr (requires { chosen.output_shape; }) chosen.output_shape = shape;
  };
  std::visit(impose, op);
  return op;
}

}  // namespace respool::ort
