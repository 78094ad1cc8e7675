// A plugin cannot call another provider's kernel, so this opens a session for a model of one node.
// That takes little time beside a tensor large enough to need it.
#include "stock.hpp"

#include <cstdint>
#include <cstring>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

#include "attributes.hpp"

namespace respool::ort {
namespace {

// From this one on, both operators have all of respool's attributes, with the same names for modes.
constexpr int kOpset = 20;

template <class Field>
Ort::OpAttr to_attribute(const char* key, Field field) {
  if constexpr (std::is_enum_v<Field>) {
    const char* text = name(field);
    return {key, text, static_cast<int>(std::strlen(text)), ORT_OP_ATTR_STRING};
  } else if constexpr (std::is_integral_v<Field>) {
    const std::int64_t number = field;
    return {key, &number, 1, ORT_OP_ATTR_INT};
  } else {
    const auto number = static_cast<float>(field);
    return {key, &number, 1, ORT_OP_ATTR_FLOAT};
  }
}

template <class Op>
Ort::Node make_node(const char* type, const Op& op, const std::vector<std::string>& inputs) {
  std::vector<Ort::OpAttr> attributes;
  bindings::for_each_attribute<Op>([&](const auto& attribute) {
    attributes.push_back(to_attribute(attribute.name, attribute.of(op)));
  });
  return {type, "", type, inputs, {"output"}, attributes};
}

// Only its element type and its rank are declared.
Ort::ValueInfo declare_like(const std::string& name, Ort::ConstValue tensor) {
  const Ort::TensorTypeAndShapeInfo given = tensor.GetTensorTypeAndShapeInfo();
  const Ort::TensorTypeAndShapeInfo open(given.GetElementType(),
                                         std::vector<std::int64_t>(given.GetDimensionsCount(), -1));
  return Ort::ValueInfo(name, Ort::TypeInfo::CreateTensorInfo(open.GetConst()).GetConst());
}

Ort::Model make_model(const Operator& op, const std::vector<std::string>& names,
                      Ort::KernelContext context) {
  std::vector<Ort::ValueInfo> inputs;
  inputs.reserve(names.size());
  for (std::size_t i = 0; i < names.size(); ++i) {
    inputs.push_back(declare_like(names[i], context.GetInput(i)));
  }
  std::vector<Ort::ValueInfo> outputs;
  outputs.push_back(declare_like("output", context.GetInput(0)));
  const auto* boxes = std::get_if<RoiAlign>(&op);
  Ort::Node node = boxes != nullptr ? make_node("RoiAlign", *boxes, names)
                                    : make_node("GridSample", std::get<GridSample>(op), names);
  Ort::Graph graph;
  graph.SetInputs(inputs);
  graph.SetOutputs(outputs);
  graph.AddNode(node);
  Ort::Model model({{"", kOpset}});
  model.AddGraph(graph);
  return model;
}

}  // namespace

void sample_by_stock_kernel(const Operator& op, Ort::KernelContext context) {
  std::vector<std::string> names{"input", "coordinates", "batch_indices"};
  names.resize(context.GetInputCount());
  const Ort::Env env;  // A process has one, so this is the host's.
  Ort::SessionOptions options;
  options.SetIntraOpNumThreads(1);
  Ort::Session session(env, make_model(op, names, context), options);

  Ort::IoBinding binding(session);
  for (std::size_t i = 0; i < names.size(); ++i) {
    Ort::ThrowOnError(Ort::GetApi().BindInput(binding, names[i].c_str(), context.GetInput(i)));
  }
  binding.BindOutput("output", Ort::MemoryInfo::CreateCpu(OrtDeviceAllocator, OrtMemTypeDefault));
  session.Run(Ort::RunOptions(), binding);

  const std::vector<Ort::Value> results = binding.GetOutputValues();
  Ort::UnownedValue output =
      context.GetOutput(0, results[0].GetTensorTypeAndShapeInfo().GetShape());
  if (const std::size_t bytes = results[0].GetTensorSizeInBytes(); bytes > 0) {
    std::memcpy(output.GetTensorMutableRawData(), results[0].GetTensorRawData(), bytes);
  }
}

}  // namespace respool::ort
