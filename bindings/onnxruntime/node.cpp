#include "node.hpp"

#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <variant>

#include "sources.hpp"

namespace respool::ort {
namespace {

Dims integers(const auto& source, const char* attribute) {
  return source.template list<std::int64_t>(attribute);
}

bool flag(const auto& source, const char* attribute) {
  return source.get(attribute, std::int64_t{0}) != 0;
}

// An absent or empty string keeps the default.
template <class Enum>
void read_enum(const auto& source, const char* attribute, Enum& value) {
  const std::string text = source.get(attribute, std::string());
  if (!text.empty()) value = value_of(parse<Enum>(text));
}

// Upsample, and Resize in opset 10.
Resize read_legacy_resize(const auto& source) {
  Resize op{.scales = source.template list<float>("scales"),
            .coordinate_transformation_mode = CoordinateMode::asymmetric,
            .nearest_mode = NearestMode::legacy};
  read_enum(source, "mode", op.mode);
  return op;
}

Resize read_resize(const auto& source) {
  Resize op{.axes = integers(source, "axes"),
            .antialias = flag(source, "antialias"),
            .exclude_outside = flag(source, "exclude_outside"),
            .extrapolation_value = source.get("extrapolation_value", 0.0F)};
  op.cubic_coeff_a = source.get("cubic_coeff_a", op.cubic_coeff_a);
  read_enum(source, "mode", op.mode);
  read_enum(source, "coordinate_transformation_mode", op.coordinate_transformation_mode);
  read_enum(source, "nearest_mode", op.nearest_mode);
  read_enum(source, "keep_aspect_ratio_policy", op.keep_aspect_ratio_policy);
  return op;
}

template <class Pool>
Pool read_window(const auto& source) {
  Pool op{.kernel_shape = integers(source, "kernel_shape"),
          .strides = integers(source, "strides"),
          .pads = integers(source, "pads")};
  if constexpr (requires { op.auto_pad; }) {
    op.dilations = integers(source, "dilations");
    op.ceil_mode = flag(source, "ceil_mode");
    read_enum(source, "auto_pad", op.auto_pad);
  }
  return op;
}

double read_exponent(const auto& source) {
  if (source.version() == 1) return source.get("p", 2.0F);
  return static_cast<double>(source.get("p", std::int64_t{2}));
}

Operator read_pool(const auto& source) {
  const std::string type = source.type();
  if (type == "MaxPool") {
    auto op = read_window<MaxPool>(source);
    op.storage_order = source.get("storage_order", op.storage_order);
    return op;
  }
  if (type == "AveragePool") {
    auto op = read_window<AveragePool>(source);
    op.count_include_pad = flag(source, "count_include_pad");
    return op;
  }
  if (type == "LpPool") {
    auto op = read_window<LpPool>(source);
    op.p = read_exponent(source);
    return op;
  }
  if (type == "GlobalLpPool") return GlobalLpPool{.p = read_exponent(source)};
  if (type == "GlobalMaxPool") return GlobalMaxPool{};
  return GlobalAveragePool{};
}

Node read_from(const auto& source) {
  Node node{.has_indices = source.has_output(1),
            .input_shape = source.input_shape(),
            .output_shape = source.output_shape()};
  const auto slot = [&](std::size_t i) -> std::optional<std::size_t> {
    if (!source.has_input(i)) return std::nullopt;
    if (!source.is_constant(i)) node.has_constant_operands = false;
    return i;
  };
  const std::string type = source.type();
  if (type == "Resize" && source.version() >= 11) {
    const Resize op = read_resize(source);
    node.op = op;
    node.slots = {.scales = slot(2), .sizes = slot(3)};
    const bool crops = op.coordinate_transformation_mode == CoordinateMode::tf_crop_and_resize;
    if (crops && source.has_input(1)) node.slots.roi = 1;  // It has no say in the shape.
  } else if (type == "Resize" || type == "Upsample") {
    node.op = read_legacy_resize(source);
    node.slots.scales = slot(1);
  } else if (type == "MaxUnpool") {
    node.op = read_window<MaxUnpool>(source);
    node.slots.sizes = slot(2);
  } else {
    node.op = read_pool(source);
  }
  return node;
}

template <class Stored, class T>
List<T> elements(Ort::ConstValue tensor) {
  return std::span(tensor.GetTensorData<Stored>(), tensor.GetTensorSizeInBytes() / sizeof(Stored));
}

List<float> read_roi(Ort::ConstValue tensor) {
  const auto type = data_type(tensor.GetTensorTypeAndShapeInfo().GetElementType());
  if (type == DataType::float32) return elements<float, float>(tensor);
  if (type == DataType::float64) return elements<double, float>(tensor);
  List<float> roi;
  for (const std::uint16_t bits : elements<std::uint16_t, std::uint16_t>(tensor)) {
    roi.push_back(Ort::Float16_t::FromBits(bits).ToFloat());
  }
  return roi;
}

}  // namespace

std::vector<OperatorVersions> known_operators() {
  return {{"Resize", {10, 11, 13, 18, 19}},    {"Upsample", {7, 9}},
          {"MaxPool", {1, 8, 10, 11, 12, 22}}, {"AveragePool", {1, 7, 10, 11, 19, 22}},
          {"LpPool", {1, 2, 11, 18, 22}},      {"GlobalMaxPool", {1, 22}},
          {"GlobalAveragePool", {1, 22}},      {"GlobalLpPool", {1, 2, 22}},
          {"MaxUnpool", {9, 11, 22}}};
}

Node read_node(Ort::ConstNode node) { return read_from(GraphSource(node)); }
Node read_node(Ort::ConstKernelInfo info) { return read_from(KernelSource(info)); }

Operands read_operands(const Slots& slots, const Dims& input_shape, const InputSource& input) {
  Operands operands{.input_shape = input_shape};
  if (slots.roi) operands.roi = read_roi(input(*slots.roi));
  if (slots.scales) operands.scales = elements<float, float>(input(*slots.scales));
  if (slots.sizes) operands.sizes = elements<std::int64_t, std::int64_t>(input(*slots.sizes));
  return operands;
}

Operator bind_operands(Operator op, const Operands& operands) {
  if (auto* resize = std::get_if<Resize>(&op)) {
    resize->roi = operands.roi;
    resize->sizes = operands.sizes;
    if (!operands.scales.empty()) resize->scales = operands.scales;
  } else if (auto* unpool = std::get_if<MaxUnpool>(&op)) {
    unpool->output_shape = operands.sizes;
  }
  return op;
}

std::optional<DataType> data_type(ONNXTensorElementDataType type) {
  static constexpr std::pair<ONNXTensorElementDataType, DataType> kTypes[] = {
      {ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT, DataType::float32},
      {ONNX_TENSOR_ELEMENT_DATA_TYPE_DOUBLE, DataType::float64},
      {ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT16, DataType::float16},
      {ONNX_TENSOR_ELEMENT_DATA_TYPE_BFLOAT16, DataType::bfloat16},
      {ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT8, DataType::uint8},
      {ONNX_TENSOR_ELEMENT_DATA_TYPE_INT8, DataType::int8},
      {ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT16, DataType::uint16},
      {ONNX_TENSOR_ELEMENT_DATA_TYPE_INT16, DataType::int16},
      {ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT32, DataType::uint32},
      {ONNX_TENSOR_ELEMENT_DATA_TYPE_INT32, DataType::int32},
      {ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT64, DataType::uint64},
      {ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64, DataType::int64},
      {ONNX_TENSOR_ELEMENT_DATA_TYPE_BOOL, DataType::boolean}};
  for (const auto& [theirs, ours] : kTypes) {
    if (theirs == type) return ours;
  }
  return std::nullopt;
}

Dims inferred_shape(Ort::ConstTypeInfo type) {
  if (type == nullptr) return {};
  return type.GetTensorTypeAndShapeInfo().GetShape();
}

}  // namespace respool::ort
