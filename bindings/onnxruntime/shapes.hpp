// The rest of a graph is built for ONNX Runtime's shapes, so they win where respool's differ.
// ONNX Runtime has two: the one that it infers on loading, and the one that its kernel produces.
#pragma once

#include "node.hpp"
#include "respool/operators.hpp"

namespace respool::ort {

// The output shape by the arithmetic of ONNX Runtime's kernels. Throws what respool refuses.
Dims kernel_output_shape(const Operator& op, const Dims& input_shape);

// `shape` with the extents that were inferred for `node`, where they hold for these operands.
Dims with_inferred_extents(Dims shape, const Node& node, const Operands& operands);

// `op`, made to produce `shape`.
Operator with_output_shape(Operator op, const Dims& shape);

}  // namespace respool::ort
