#include "tables/unpooling.hpp"

#include <algorithm>
#include <functional>

#include "tables/checks.hpp"
#include "tables/windows.hpp"

namespace respool {
namespace {

Status read_unpool(const MaxUnpool& op, const Dims& input_shape, PoolAxes& axes, Dims& shape,
                   Dims& indexed) {
  RESPOOL_TRY(check_enum("convention", op.convention));
  if (op.convention != Convention::frameworks && op.convention != Convention::onnx) {
    return invalid("convention is %s, but for MaxUnpool it must be frameworks or onnx",
                   name(op.convention));
  }
  RESPOOL_TRY(read_kernels({.kernel_shape = op.kernel_shape,
                            .strides = op.strides,
                            .pads = op.pads,
                            .output_shape = op.output_shape},
                           input_shape, axes));
  if (!op.output_shape.empty() && op.convention == Convention::frameworks) {
    shape = indexed = op.output_shape;
    return {};
  }
  indexed = input_shape;
  for (std::size_t i = kFirstSpatialAxis; i < input_shape.size(); ++i) {
    const Windows& axis = axes[i];
    indexed[i] = axis.start(axis.in_length - 1) + axis.kernel - axis.pad_end;
  }
  RESPOOL_TRY(check_entries("the shape inferred from kernel_shape, strides and pads", indexed, 0));
  shape = op.output_shape.empty() ? indexed : op.output_shape;
  if (!std::equal(shape.begin(), shape.end(), indexed.begin(), std::greater_equal{})) {
    return invalid("output_shape is %s, but under convention onnx it must be at least %s",
                   Text(shape).c_str(), Text(indexed).c_str());
  }
  return {};
}

}  // namespace

Status unpool_shape(const MaxUnpool& op, const Dims& input_shape, Dims& shape) {
  PoolAxes axes;
  Dims indexed;
  return read_unpool(op, input_shape, axes, shape, indexed);
}

Status pose_unpool(const MaxUnpool& op, const Layouts& layouts, Problem& problem) {
  PoolAxes axes;
  Dims shape;
  RESPOOL_TRY(read_unpool(op, layouts.input.shape, axes, shape, problem.indexed_shape));
  RESPOOL_TRY(check_same_shape("output shape", layouts.output.shape, shape));
  RESPOOL_TRY(check_same_type(layouts));
  if (!layouts.indices) return invalid("indices is absent, but MaxUnpool needs it");
  problem.fold = Fold::unpool;
  for (const Windows& axis : std::span(axes).first(shape.size())) {
    problem.cell_shape.push_back(axis.kernel == axis.stride && axis.pad_begin == 0 ? axis.kernel
                                                                                   : 0);
  }
  problem.with_indices = true;
  return check_same_shape("indices shape", layouts.indices->shape, layouts.input.shape);
}

}  // namespace respool
