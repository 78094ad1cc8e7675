#include "fusion.hpp"

#include <algorithm>
#include <string>
#include <vector>

namespace respool::ort {

bool is_a(Ort::ConstNode node, const char* type) {
  if (node == nullptr || node.GetOperatorType() != type) return false;
  const std::string owner = node.GetEpName();
  return owner.empty() || owner == kProviderName;
}

Ort::ConstNode only_reader(Ort::ConstNode node) {
  const Ort::ConstValueInfo output = node.GetOutputs()[0];
  const auto readers = output.GetConsumers();
  return readers.size() == 1 && !output.IsGraphOutput() ? readers[0].node : Ort::ConstNode{nullptr};
}

Ort::ConstValue constant_number(Ort::ConstValueInfo input) {
  Ort::ConstValue value{nullptr};
  if (input.IsConstantInitializer()) Ort::ThrowOnError(input.GetInitializer(value));
  const bool single = value != nullptr && value.GetTensorTypeAndShapeInfo().GetElementCount() == 1;
  return single ? value : Ort::ConstValue{nullptr};
}

std::optional<std::size_t> fused_slot(Ort::ConstNode fused, Ort::ConstNode member,
                                      std::optional<std::size_t> slot) {
  const std::vector<Ort::ConstValueInfo> inputs = member.GetInputs();
  if (!slot || *slot >= inputs.size() || inputs[*slot] == nullptr) return std::nullopt;
  const auto is_it = [name = inputs[*slot].GetName()](Ort::ConstValueInfo v) {
    return v.GetName() == name;
  };
  const std::vector<Ort::ConstValueInfo> given = fused.GetInputs();
  return std::find_if(given.begin(), given.end(), is_it) - given.begin();
}

}  // namespace respool::ort
