// A Node is what a model says about one Resize, Upsample or pooling node, in respool's terms.
// Its Operands are what only a run can say.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>

#include "host.hpp"
#include "respool/operators.hpp"

namespace respool::ort {

// One of ONNX's operators, and what it is without attributes.
struct Definition {
  const char* type;
  List<int> versions;  // The opsets in which it changed.
  Operator defaults;
};

// The operators of the standard domain that read_node() understands.
std::span<const Definition> known_operators();

// The positions of the inputs that stand for attributes. MaxUnpool's output_shape is its `sizes`.
struct Slots {
  std::optional<std::size_t> roi{};
  std::optional<std::size_t> scales{};
  std::optional<std::size_t> sizes{};
};

struct Node {
  Operator op{};
  Slots slots{};
  bool has_indices = false;
  // Whether the input's shape alone decides the output's.
  bool has_constant_operands = true;
  // As ONNX Runtime inferred them: -1 is an unknown extent, and empty an unknown rank.
  Dims input_shape{};
  Dims output_shape{};
};

// While the graph is partitioned, and when the kernel is made. Optimisers may rewrite the node in
// between. Both throw on a string that names no mode.
Node read_node(Ort::ConstNode node);
Node read_node(Ort::ConstKernelInfo info);

struct Operands {
  Dims input_shape{};
  List<float> roi{};
  List<float> scales{};
  Dims sizes{};

  friend bool operator==(const Operands&, const Operands&) = default;
};

// Gives the input in a slot.
using InputSource = std::function<Ort::ConstValue(std::size_t)>;

Operands read_operands(const Slots& slots, const Dims& input_shape, const InputSource& input);

// The node's operator with the operands filled in.
Operator bind_operands(Operator op, const Operands& operands);

// Nothing for a type that respool lacks, or of which ONNX Runtime has no tensors.
std::optional<DataType> data_type(ONNXTensorElementDataType type);

// In the form of Node::input_shape.
Dims inferred_shape(Ort::ConstTypeInfo type);

}  // namespace respool::ort
