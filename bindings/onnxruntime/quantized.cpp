#include "quantized.hpp"

#include <cmath>
#include <variant>
#include <vector>

#include "fusion.hpp"

namespace respool::ort {
namespace {

constexpr std::size_t kScale = 1;
constexpr std::size_t kZeroPoint = 2;

struct Quantizer {
  float scale = 1;
  std::byte zero_point{};

  friend bool operator==(const Quantizer&, const Quantizer&) = default;
};

// For a node with an 8-bit side.
std::optional<Quantizer> read_whole_tensor_quantizer(Ort::ConstNode node) {
  const std::vector<Ort::ConstValueInfo> inputs = node.GetInputs();
  const Ort::ConstValue scale = constant_number(inputs[kScale]);
  if (scale == nullptr || element_type(inputs[kScale]) != DataType::float32) return std::nullopt;
  Quantizer quantizer{*scale.GetTensorData<float>()};
  if (!std::isnormal(quantizer.scale) || quantizer.scale < 0) return std::nullopt;
  if (inputs.size() <= kZeroPoint || inputs[kZeroPoint] == nullptr) return quantizer;
  const Ort::ConstValue zero_point = constant_number(inputs[kZeroPoint]);
  if (zero_point == nullptr) return std::nullopt;
  quantizer.zero_point = *static_cast<const std::byte*>(zero_point.GetTensorRawData());
  return quantizer;
}

bool runs_in_8_bits(const Operator& op, bool requantizes) {
  const auto* resize = std::get_if<Resize>(&op);
  if (resize == nullptr) {
    return std::holds_alternative<AveragePool>(op) || std::holds_alternative<GlobalAveragePool>(op);
  }
  // respool would cut an extrapolated value, or a filter's overshoot, to the input's range.
  return resize->coordinate_transformation_mode != CoordinateMode::tf_crop_and_resize &&
         (resize->mode == ResizeMode::nearest || resize->mode == ResizeMode::linear ||
          !requantizes);
}

}  // namespace

std::optional<Trio> trio_around(Ort::ConstNode middle) {
  const Ort::ConstValueInfo floats = middle.GetInputs()[0];
  const Ort::ConstNode before = floats.GetProducerNode().node;
  if (!is_a(before, "DequantizeLinear") || only_reader(before) == nullptr) return std::nullopt;
  const Ort::ConstNode after = only_reader(middle);
  if (!is_a(after, "QuantizeLinear") || element_type(floats) != DataType::float32)
    return std::nullopt;
  const std::optional<DataType> type = element_type(before.GetInputs()[0]);
  if ((type != DataType::uint8 && type != DataType::int8) ||
      element_type(after.GetOutputs()[0]) != type) {
    return std::nullopt;
  }
  const auto x = read_whole_tensor_quantizer(before);
  const auto y = read_whole_tensor_quantizer(after);
  if (!x || !y || !runs_in_8_bits(read_node(middle).op, x != y)) return std::nullopt;
  return Trio{before, middle, after, *type};
}

Node read_trio(Ort::ConstGraph graph, Ort::ConstNode fused) {
  // In the order in which they run.
  const std::vector<Ort::ConstNode> trio = graph.GetNodes();
  Node node = read_node(trio.at(1));
  node.slots = {.input = fused_slot(fused, trio[0], 0).value(),
                .scales = fused_slot(fused, trio[1], node.slots.scales),
                .sizes = fused_slot(fused, trio[1], node.slots.sizes),
                .x_scale = fused_slot(fused, trio[0], kScale),
                .x_zero_point = fused_slot(fused, trio[0], kZeroPoint),
                .y_scale = fused_slot(fused, trio.at(2), kScale),
                .y_zero_point = fused_slot(fused, trio[2], kZeroPoint)};
  return node;
}

}  // namespace respool::ort
