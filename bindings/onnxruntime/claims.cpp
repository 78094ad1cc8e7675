#include "claims.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <variant>

#include "neighbours.hpp"
#include "node.hpp"
#include "shapes.hpp"

namespace respool::ort {
namespace {

// Stands for an extent that only a run will tell. A prime is no whole multiple by accident.
constexpr std::int64_t kUnknownExtent = 1021;
// The narrowest block of channels in ONNX Runtime's NCHWc layout.
constexpr std::int64_t kChannelBlock = 8;

struct Shapes {
  Dims input{};
  Dims output{};
};

// A node of the graph, with all that is known about it before a run.
struct Candidate {
  Ort::ConstNode graph_node;
  DataType type;
  Node node;
  std::optional<Shapes> shapes{};  // Where the operands are constant.
  bool inferred_shape_differs = false;
};

template <class... Ops>
bool is_one_of(const Operator& op) {
  return (std::holds_alternative<Ops>(op) || ...);
}

// Where shape inference lost the rank, the length of an attribute or operand may still fix it.
bool has_supported_rank(const Candidate& candidate) {
  const Node& node = candidate.node;
  if (!node.input_shape.empty()) return node.input_shape.size() <= kMaxRank;
  if (const auto* resize = std::get_if<Resize>(&node.op)) {
    const auto slot = node.slots.sizes ? node.slots.sizes : node.slots.scales;
    if (!slot) return resize->scales.size() <= kMaxRank;
    const Dims list = inferred_shape(candidate.graph_node.GetInputs()[*slot].TypeInfo());
    return resize->axes.empty() && list.size() == 1 && list[0] > 0 &&
           list[0] <= static_cast<std::int64_t>(kMaxRank);
  }
  const auto window_fits = [](const auto& op) {
    if constexpr (requires { op.kernel_shape; }) return op.kernel_shape.size() + 2 <= kMaxRank;
    return false;
  };
  return std::visit(window_fits, node.op);
}

void predict_shapes(Candidate& candidate) {
  const Node& node = candidate.node;
  if (!node.has_constant_operands || node.input_shape.empty()) return;
  Dims input = node.input_shape;
  std::replace(input.begin(), input.end(), std::int64_t{-1}, kUnknownExtent);
  const Slots shaping{.scales = node.slots.scales, .sizes = node.slots.sizes};
  const Operands operands = read_operands(shaping, input, [&](std::size_t i) {
    Ort::ConstValue value{nullptr};
    Ort::ThrowOnError(candidate.graph_node.GetInputs()[i].GetInitializer(value));
    return value;
  });
  const Dims output = kernel_output_shape(bind_operands(node.op, operands), input);
  candidate.shapes = {input, output};
  candidate.inferred_shape_differs = with_inferred_extents(output, node, operands) != output;
}

bool has_blocked_mode(const Resize& op) {
  const CoordinateMode coordinates = op.coordinate_transformation_mode;
  if (op.mode == ResizeMode::nearest) {
    return coordinates == CoordinateMode::asymmetric &&
           (op.nearest_mode == NearestMode::floor || op.nearest_mode == NearestMode::legacy);
  }
  return coordinates == CoordinateMode::asymmetric || coordinates == CoordinateMode::half_pixel ||
         coordinates == CoordinateMode::align_corners;
}

bool enlarges_planes_by_whole_numbers(const Shapes& shapes) {
  const auto& [input, output] = shapes;
  const auto whole = [&shapes](std::size_t axis) {
    return shapes.input[axis] > 0 && shapes.output[axis] % shapes.input[axis] == 0;
  };
  return input[0] == output[0] && input[1] == output[1] && whole(2) && whole(3);
}

// Whether ONNX Runtime runs it on blocked channels, which a claim would have to undo and redo.
bool stays_blocked(const Candidate& candidate) {
  const Dims& input = candidate.node.input_shape;
  if (input.size() != 4) return false;
  const Ort::ConstNode at = candidate.graph_node;
  if (const auto* resize = std::get_if<Resize>(&candidate.node.op)) {
    return has_blocked_mode(*resize) && candidate.shapes &&
           enlarges_planes_by_whole_numbers(*candidate.shapes) && follows_convolution(at) &&
           feeds_convolution(at);
  }
  return input[1] % kChannelBlock == 0 && (follows_convolution(at) || feeds_convolution(at));
}

// ONNX Runtime's kernels for these are so slow that no fusion or layout makes up for them.
bool always_gains(const Node& node) {
  if (const auto* resize = std::get_if<Resize>(&node.op)) {
    return resize->mode == ResizeMode::cubic || resize->antialias;
  }
  return node.has_indices || is_one_of<LpPool, GlobalLpPool, MaxUnpool>(node.op);
}

bool gains(const Candidate& candidate) {
  if (always_gains(candidate.node)) return true;
  const Ort::ConstNode at = candidate.graph_node;
  if (is_between_quantizers(at)) return false;
  switch (candidate.type) {
    case DataType::float32:
    case DataType::float16:  // Convolutions run in float32 whatever the model says.
      return !stays_blocked(candidate);
    case DataType::uint8:
    case DataType::int8:  // Quantised convolutions run channels-last, and take it with them.
      return !follows_convolution(at);
    default:
      return true;
  }
}

}  // namespace

bool should_claim(Ort::ConstNode graph_node, Claim claim) {
  const Ort::ConstTypeInfo input = graph_node.GetInputs()[0].TypeInfo();
  if (input == nullptr) return false;
  const auto type = data_type(input.GetTensorTypeAndShapeInfo().GetElementType());
  if (!type) return false;
  try {
    Candidate candidate{graph_node, *type, read_node(graph_node)};
    if (!has_supported_rank(candidate)) return false;
    if (claim == Claim::all) return true;
    // These two would stop a working model, or change its shapes.
    if (pads_twice(candidate.node.op)) return false;
    predict_shapes(candidate);
    return !candidate.inferred_shape_differs && gains(candidate);
  } catch (const Ort::Exception& error) {
    // An error from here would not reach the user. The kernel meets it again and reports it.
    return error.GetOrtErrorCode() == ORT_INVALID_ARGUMENT;
  }
}

}  // namespace respool::ort
