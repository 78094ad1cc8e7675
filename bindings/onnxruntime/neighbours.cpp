#include "neighbours.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

namespace respool::ort {
namespace {

using Nodes = std::vector<Ort::ConstNode>;

// clang-format off
constexpr auto kConvolutions = std::to_array<std::string_view>({
    "Conv", "FusedConv", "QLinearConv"});

// Operators that ONNX Runtime fuses into a convolution or runs in the convolution's layout.
constexpr auto kLayoutKeepers = std::to_array<std::string_view>({
    "Add", "Sum", "Mul", "Div", "Concat", "Pad", "BatchNormalization",
    "Relu", "LeakyRelu", "Clip", "Sigmoid", "HardSigmoid", "HardSwish", "Tanh", "Erf", "Gelu",
    "MaxPool", "AveragePool", "GlobalMaxPool", "GlobalAveragePool", "Resize", "Upsample",
    "QuantizeLinear", "DequantizeLinear", "QLinearAdd", "QLinearMul", "QLinearConcat",
    "QLinearLeakyRelu", "QLinearSigmoid", "QLinearAveragePool", "QLinearGlobalAveragePool"});
// clang-format on

Nodes producers(Ort::ConstNode node) {
  Nodes nodes;
  for (const Ort::ConstValueInfo& input : node.GetInputs()) {
    if (input == nullptr) continue;
    if (const Ort::ConstNode producer = input.GetProducerNode().node) nodes.push_back(producer);
  }
  return nodes;
}

Nodes consumers(Ort::ConstNode node) {
  Nodes nodes;
  for (const auto& consumer : node.GetOutputs()[0].GetConsumers()) nodes.push_back(consumer.node);
  return nodes;
}

bool is_quantized(Ort::ConstNode convolution) {
  if (convolution.GetOperatorType() == "QLinearConv") return true;
  const Ort::ConstNode weights = convolution.GetInputs()[1].GetProducerNode().node;
  return weights != nullptr && weights.GetOperatorType() == "DequantizeLinear";
}

bool reaches_convolution(Ort::ConstNode start, Nodes (*step)(Ort::ConstNode), Convolution kind) {
  std::unordered_set<std::size_t> seen;
  for (Nodes pending = step(start); !pending.empty();) {
    const Ort::ConstNode node = pending.back();
    pending.pop_back();
    if (!seen.insert(node.GetId()).second) continue;
    const std::string type = node.GetOperatorType();
    if (std::count(kConvolutions.begin(), kConvolutions.end(), type) > 0 &&
        (kind == Convolution::any || is_quantized(node)))
      return true;
    if (std::count(kLayoutKeepers.begin(), kLayoutKeepers.end(), type) == 0) continue;
    for (const Ort::ConstNode& next : step(node)) pending.push_back(next);
  }
  return false;
}

bool includes(const Nodes& nodes, std::string_view type) {
  return std::any_of(nodes.begin(), nodes.end(),
                     [&](Ort::ConstNode node) { return node.GetOperatorType() == type; });
}

}  // namespace

bool follows_convolution(Ort::ConstNode node, Convolution kind) {
  return reaches_convolution(node, producers, kind);
}
bool feeds_convolution(Ort::ConstNode node, Convolution kind) {
  return reaches_convolution(node, consumers, kind);
}

bool is_between_quantizers(Ort::ConstNode node) {
  return includes(producers(node), "DequantizeLinear") &&
         includes(consumers(node), "QuantizeLinear");
}

}  // namespace respool::ort
