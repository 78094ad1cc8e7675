// A Node is what a model says about one node that respool can run, in respool's terms.
// Its Operands are what only a run can say.
#pragma once

#include <cstddef>
#include <cstdint>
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
  const char* domain = "";
  bool may_be_channels_last = false;  // Whether it also has a kernel in kChannelsLastDomain.
};

// The operators that read_node() understands.
std::span<const Definition> known_operators();
bool has_channels_last_kernel(Ort::ConstNode node);

// The positions of a node's inputs. MaxUnpool's output_shape is its `sizes`.
struct Slots {
  std::size_t input = 0;
  std::optional<std::size_t> coordinates{};
  std::optional<std::size_t> indices{};
  std::optional<std::size_t> roi{};
  std::optional<std::size_t> scales{};
  std::optional<std::size_t> sizes{};
  std::optional<std::size_t> x_scale{};
  std::optional<std::size_t> x_zero_point{};
  std::optional<std::size_t> y_scale{};
  std::optional<std::size_t> y_zero_point{};
  std::optional<std::size_t> threshold{};  // That of a Greater which is fused after a resize.
};

// An ArgMax that is fused after a resize.
struct ArgMax {
  std::int64_t axis = 0;
  bool keeps_axis = true;
};

struct Node {
  Operator op{};
  Slots slots{};
  bool has_indices = false;
  // Whether a pooling's tensors are shaped N, spatial..., C. A Node's own shapes are N, C,
  // spatial... A resize treats all axes alike, so its shapes stay as they are.
  bool channels_last = false;
  // Whether the input's shape alone decides the output's.
  bool has_constant_operands = true;
  // As ONNX Runtime inferred them: -1 is an unknown extent, and empty an unknown rank.
  Dims input_shape{};
  Dims output_shape{};  // That of `op`, before any ArgMax.
  std::optional<ArgMax> argmax{};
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
  Dims coordinates_shape{};
  Dims indices_shape{};
  // The scale and the zero point of the input, then of the output. Empty without quantisation.
  List<float> quantizers{};
  std::optional<float> threshold{};

  friend bool operator==(const Operands&, const Operands&) = default;
};

// Gives the input in a slot.
using InputSource = std::function<Ort::ConstValue(std::size_t)>;

Operands read_operands(const Slots& slots, const Dims& input_shape, const InputSource& input);

// The elements of a short tensor of float16, float32 or float64.
List<float> read_floats(Ort::ConstValue tensor);

// Between the logical shape and the one that a channels-last node has in the graph.
Dims to_channels_first(Dims shape);
Dims to_channels_last(Dims shape);

// The node's operator with the operands filled in. A resize leaves its quantisers and its threshold
// to the caller.
Operator bind_operands(Operator op, const Operands& operands);

// Nothing for a type that respool lacks, or of which ONNX Runtime has no tensors.
std::optional<DataType> data_type(ONNXTensorElementDataType type);
std::optional<DataType> element_type(Ort::ConstValueInfo tensor);

// In the form of Node::input_shape.
Dims inferred_shape(Ort::ConstTypeInfo type);

}  // namespace respool::ort
