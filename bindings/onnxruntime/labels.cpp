#include "labels.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <variant>
#include <vector>

#include "fusion.hpp"
#include "sources.hpp"

namespace respool::ort {
namespace {

constexpr std::size_t kThreshold = 1;

ArgMax read_argmax(const GraphSource& source) {
  return {.axis = source.get("axis", std::int64_t{0}),
          .keeps_axis = source.get("keepdims", std::int64_t{1}) != 0};
}

// Whether the inferred shapes already show that it is no axis of channels.
bool is_known_to_resize(const Node& node, std::int64_t axis) {
  const auto rank = std::ssize(node.input_shape);
  if (rank != std::ssize(node.output_shape) || axis < -rank || axis >= rank) return false;
  const std::int64_t in = node.input_shape[(axis + rank) % rank];
  const std::int64_t out = node.output_shape[(axis + rank) % rank];
  return in >= 0 && out >= 0 && in != out;
}

bool fuses_argmax(const GraphSource& argmax, const Node& resize) {
  const std::int64_t keepdims = argmax.get("keepdims", std::int64_t{1});
  // Of equal scores, respool takes the first.
  return argmax.get("select_last_index", std::int64_t{0}) == 0 &&
         (keepdims == 0 || keepdims == 1) && !is_known_to_resize(resize, read_argmax(argmax).axis);
}

bool fuses_greater(Ort::ConstNode greater, const Node& resize) {
  const Ort::ConstValue threshold = constant_number(greater.GetInputs()[kThreshold]);
  if (threshold == nullptr || std::isnan(read_floats(threshold)[0])) return false;
  // Broadcasting against a higher rank would add axes to the result.
  return threshold.GetTensorTypeAndShapeInfo().GetDimensionsCount() <=
         std::max<std::size_t>(resize.input_shape.size(), 1);
}

}  // namespace

bool ends_in_labels(Ort::ConstNode graph_node, const Node& node) {
  const auto* resize = std::get_if<Resize>(&node.op);
  // respool would take a crop's extrapolation_value for a label, and ONNX for a score.
  if (resize == nullptr ||
      resize->coordinate_transformation_mode == CoordinateMode::tf_crop_and_resize) {
    return false;
  }
  // Integer scores are rounded between the two nodes, which makes ties that respool would not see.
  const auto type = element_type(graph_node.GetInputs()[0]);
  if (type != DataType::float32 && type != DataType::float16) return false;
  const Ort::ConstNode reader = only_reader(graph_node);
  if (reader == nullptr || !reader.GetDomain().empty()) return false;
  if (is_a(reader, "ArgMax")) return fuses_argmax(GraphSource(reader), node);
  return is_a(reader, "Greater") && fuses_greater(reader, node);
}

Node read_labelled_resize(Ort::ConstGraph graph, Ort::ConstNode fused) {
  // In the order in which they run.
  const std::vector<Ort::ConstNode> pair = graph.GetNodes();
  const Ort::ConstNode resize = pair.at(0);
  const Ort::ConstNode reader = pair.at(1);
  Node node = read_node(resize);
  node.slots = {.input = fused_slot(fused, resize, 0).value(),
                .scales = fused_slot(fused, resize, node.slots.scales),
                .sizes = fused_slot(fused, resize, node.slots.sizes),
                .threshold = fused_slot(fused, reader, kThreshold)};
  if (reader.GetOperatorType() == "ArgMax") node.argmax = read_argmax(GraphSource(reader));
  return node;
}

}  // namespace respool::ort
