#include "node.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>

#include "attributes.hpp"
#include "sources.hpp"

namespace respool::ort {
namespace {

// Upsample, and Resize in opset 10, have no attributes for these.
constexpr Resize kEarlyResize{.coordinate_transformation_mode = CoordinateMode::asymmetric,
                              .nearest_mode = NearestMode::legacy};

constexpr auto kDefinitions = std::to_array<Definition>({
    {"Resize", {11, 13, 18, 19}, Resize{}, "", true},
    {"Resize", {10}, kEarlyResize},
    {"Upsample", {7, 9}, kEarlyResize},
    {"MaxPool", {1, 8, 10, 11, 12, 22}, MaxPool{}},
    {"AveragePool", {1, 7, 10, 11, 19, 22}, AveragePool{}, "", true},
    {"LpPool", {1, 2, 11, 18, 22}, LpPool{}},
    {"GlobalMaxPool", {1, 22}, GlobalMaxPool{}},
    {"GlobalAveragePool", {1, 22}, GlobalAveragePool{}, "", true},
    {"GlobalLpPool", {1, 2, 22}, GlobalLpPool{}},
    {"MaxUnpool", {9, 11, 22}, MaxUnpool{}},
    {"RoiAlign", {16, 22}, RoiAlign{}},
    {"RoiAlign",
     {10},
     RoiAlign{.coordinate_transformation_mode = RoiCoordinateMode::output_half_pixel}},
    {"GridSample", {16, 20, 22}, GridSample{}},
    {"QLinearAveragePool", {1}, AveragePool{.quantization = Quantization{}}, "com.microsoft", true},
    // ONNX Runtime has no channels-last schema for this.
    {"QLinearGlobalAveragePool", {1}, GlobalAveragePool{Quantization{}}, "com.microsoft"},
    // No opset has these.
    {"", {}, AdaptiveMaxPool{}},
    {"", {}, AdaptiveAveragePool{}},
    {"", {}, ResizeYuv{}},
});
static_assert(bindings::lists_every_operator(kDefinitions));

const Definition& definition_of(const std::string& type, int version) {
  for (const Definition& known : kDefinitions) {
    const bool has_version = std::count(known.versions.begin(), known.versions.end(), version) > 0;
    if (known.type == type && has_version) return known;
  }
  throw Ort::Exception("respool: no kernel for " + type, ORT_NOT_IMPLEMENTED);
}

// An absent attribute, or an empty string, leaves the default in `field`. ONNX Runtime refuses a
// node with an attribute that its opset lacks, so respool's own are always absent.
template <class Field>
void read(const auto& source, const char* name, Field& field) {
  if constexpr (std::is_enum_v<Field>) {
    const std::string text = source.get(name, std::string());
    if (!text.empty()) field = value_of(parse<Field>(text));
  } else if constexpr (std::is_integral_v<Field>) {
    field = static_cast<Field>(source.get(name, std::int64_t{field}));
  } else if constexpr (std::is_floating_point_v<Field>) {
    const bool whole = name == std::string_view("p") && source.version() > 1;
    field = whole ? static_cast<Field>(source.get(name, static_cast<std::int64_t>(field)))
                  : source.get(name, static_cast<float>(field));
  } else if constexpr (std::is_same_v<Field, Dims>) {
    field = source.template list<std::int64_t>(name);
  } else if constexpr (std::is_same_v<Field, List<Scale>> || std::is_same_v<Field, List<float>>) {
    field = source.template list<float>(name);
  } else {
    static_assert(
        std::is_same_v<Field, std::span<const float>> ||
            std::is_same_v<Field, std::span<const double>> || requires { field.has_value(); },
        "Read this type of attribute, or list it here as one that ONNX lacks");
  }
}

Operator read_operator(const auto& source) {
  Operator result = definition_of(source.type(), source.version()).defaults;
  const auto read_attributes = [&]<class Op>(Op& op) {
    bindings::for_each_attribute<Op>(
        [&](const auto& attribute) { read(source, attribute.name, attribute.of(op)); });
  };
  std::visit(read_attributes, result);
  return result;
}

Node read_from(const auto& source) {
  Node node{.op = read_operator(source),
            .has_indices = source.has_output(1),
            .input_shape = source.input_shape(),
            .output_shape = source.output_shape()};
  const auto slot = [&](std::size_t i) -> std::optional<std::size_t> {
    if (!source.has_input(i)) return std::nullopt;
    if (!source.is_constant(i)) node.has_constant_operands = false;
    return i;
  };
  const auto* resize = std::get_if<Resize>(&node.op);
  if (resize != nullptr && source.version() >= 11) {
    node.slots = {.scales = slot(2), .sizes = slot(3)};
    const bool crops = resize->coordinate_transformation_mode == CoordinateMode::tf_crop_and_resize;
    if (crops && source.has_input(1)) node.slots.roi = 1;  // It has no say in the shape.
  } else if (resize != nullptr) {
    node.slots.scales = slot(1);
  } else if (std::holds_alternative<MaxUnpool>(node.op)) {
    node.slots = {.indices = 1, .sizes = slot(2)};
  } else if (std::holds_alternative<RoiAlign>(node.op)) {
    node.slots = {.coordinates = 1, .indices = 2};
  } else if (std::holds_alternative<GridSample>(node.op)) {
    node.slots.coordinates = 1;
  } else if (source.type().starts_with("QLinear")) {
    node.slots = {
        .x_scale = slot(1), .x_zero_point = slot(2), .y_scale = slot(3), .y_zero_point = slot(4)};
  }
  node.channels_last = resize == nullptr && (source.domain() == kChannelsLastDomain ||
                                             source.get("channels_last", std::int64_t{0}) != 0);
  if (node.channels_last) {
    node.input_shape = to_channels_first(node.input_shape);
    node.output_shape = to_channels_first(node.output_shape);
  }
  return node;
}

template <class Stored, class T>
List<T> elements(Ort::ConstValue tensor) {
  return std::span(tensor.GetTensorData<Stored>(), tensor.GetTensorSizeInBytes() / sizeof(Stored));
}

// A scale or a zero point, which is 0 if it is absent.
float read_quantizer(std::optional<std::size_t> slot, const InputSource& input) {
  if (!slot) return 0;
  const Ort::ConstValue tensor = input(*slot);
  const auto info = tensor.GetTensorTypeAndShapeInfo();
  if (info.GetElementCount() != 1) {
    check({StatusCode::invalid_argument, "a scale or a zero point must be a single number"});
  }
  const auto type = data_type(info.GetElementType());
  if (type == DataType::float32) return *tensor.GetTensorData<float>();
  if (type == DataType::int8) return *tensor.GetTensorData<std::int8_t>();
  return *tensor.GetTensorData<std::uint8_t>();
}

}  // namespace

std::span<const Definition> known_operators() { return kDefinitions; }

bool has_channels_last_kernel(Ort::ConstNode node) {
  return definition_of(node.GetOperatorType(), node.GetSinceVersion()).may_be_channels_last;
}

Node read_node(Ort::ConstNode node) { return read_from(GraphSource(node)); }
Node read_node(Ort::ConstKernelInfo info) { return read_from(KernelSource(info)); }

List<float> read_floats(Ort::ConstValue tensor) {
  const auto type = data_type(tensor.GetTensorTypeAndShapeInfo().GetElementType());
  if (type == DataType::float32) return elements<float, float>(tensor);
  if (type == DataType::float64) return elements<double, float>(tensor);
  List<float> values;
  for (const std::uint16_t bits : elements<std::uint16_t, std::uint16_t>(tensor)) {
    values.push_back(Ort::Float16_t::FromBits(bits).ToFloat());
  }
  return values;
}

Operands read_operands(const Slots& slots, const Dims& input_shape, const InputSource& input) {
  Operands operands{.input_shape = input_shape};
  if (slots.roi) operands.roi = read_floats(input(*slots.roi));
  if (slots.scales) operands.scales = elements<float, float>(input(*slots.scales));
  if (slots.sizes) operands.sizes = elements<std::int64_t, std::int64_t>(input(*slots.sizes));
  if (slots.threshold) operands.threshold = read_floats(input(*slots.threshold))[0];
  if (slots.x_scale) {
    for (const auto slot : {slots.x_scale, slots.x_zero_point, slots.y_scale, slots.y_zero_point}) {
      operands.quantizers.push_back(read_quantizer(slot, input));
    }
  }
  return operands;
}

Dims to_channels_first(Dims shape) {
  if (shape.size() > 2) std::rotate(shape.begin() + 1, shape.end() - 1, shape.end());
  return shape;
}

Dims to_channels_last(Dims shape) {
  if (shape.size() > 2) std::rotate(shape.begin() + 1, shape.begin() + 2, shape.end());
  return shape;
}

Operator bind_operands(Operator op, const Operands& operands) {
  if (auto* resize = std::get_if<Resize>(&op)) {
    resize->roi = operands.roi;
    resize->sizes = operands.sizes;
    if (!operands.scales.empty()) resize->scales = operands.scales;
  } else if (auto* unpool = std::get_if<MaxUnpool>(&op)) {
    unpool->output_shape = operands.sizes;
  }
  const auto quantize = [&q = operands.quantizers](auto& own) {
    if constexpr (requires { own.quantization; }) {
      own.quantization = {q[0], static_cast<std::int32_t>(q[1]), q[2],
                          static_cast<std::int32_t>(q[3])};
    }
  };
  if (!operands.quantizers.empty()) std::visit(quantize, op);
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

std::optional<DataType> element_type(Ort::ConstValueInfo tensor) {
  const Ort::ConstTypeInfo type = tensor.TypeInfo();
  if (type == nullptr) return std::nullopt;
  return data_type(type.GetTensorTypeAndShapeInfo().GetElementType());
}

Dims inferred_shape(Ort::ConstTypeInfo type) {
  if (type == nullptr) return {};
  return type.GetTensorTypeAndShapeInfo().GetShape();
}

}  // namespace respool::ort
