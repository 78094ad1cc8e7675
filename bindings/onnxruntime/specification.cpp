#include "specification.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "sources.hpp"

namespace respool::ort {
namespace {

struct Word {
  std::string_view attribute;
  std::string_view text;
  int first_version = 1;
  int last_version = std::numeric_limits<int>::max();
};

// respool's own parser will not do: it knows more words, and no opsets. But it does refuse the
// words of another operator.
constexpr Word kWords[] = {
    {"auto_pad", "NOTSET"},
    {"auto_pad", "SAME_UPPER"},
    {"auto_pad", "SAME_LOWER"},
    {"auto_pad", "VALID"},
    {"coordinate_transformation_mode", "half_pixel"},
    {"coordinate_transformation_mode", "half_pixel_symmetric", 19},
    {"coordinate_transformation_mode", "pytorch_half_pixel"},
    {"coordinate_transformation_mode", "align_corners"},
    {"coordinate_transformation_mode", "asymmetric"},
    {"coordinate_transformation_mode", "tf_half_pixel_for_nn", 11, 11},
    {"coordinate_transformation_mode", "tf_crop_and_resize"},
    {"coordinate_transformation_mode", "output_half_pixel"},
    {"keep_aspect_ratio_policy", "stretch"},
    {"keep_aspect_ratio_policy", "not_larger"},
    {"keep_aspect_ratio_policy", "not_smaller"},
    {"mode", "nearest"},
    {"mode", "linear"},
    {"mode", "cubic", 11},
    {"mode", "bilinear", 16, 16},
    {"mode", "bicubic", 16, 16},
    {"mode", "avg"},
    {"mode", "max"},
    {"nearest_mode", "round_prefer_floor"},
    {"nearest_mode", "round_prefer_ceil"},
    {"nearest_mode", "floor"},
    {"nearest_mode", "ceil"},
    {"padding_mode", "zeros"},
    {"padding_mode", "border"},
    {"padding_mode", "reflection"},
};

bool is_defined_word(const GraphSource& node, const std::string& attribute) {
  const std::string text = node.get(attribute.c_str(), std::string());
  return std::any_of(std::begin(kWords), std::end(kWords), [&](const Word& word) {
    return word.attribute == attribute && word.text == text &&
           word.first_version <= node.version() && node.version() <= word.last_version;
  });
}

template <class T>
bool are_at_least(const std::vector<T>& values, T least) {
  return !values.empty() &&
         std::all_of(values.begin(), values.end(), [&](T value) { return value >= least; });
}

bool is_window_list(const GraphSource& node, const std::string& attribute, std::size_t per_axis,
                    std::int64_t least) {
  const auto values = node.list<std::int64_t>(attribute.c_str());
  return are_at_least(values, least) &&
         values.size() == per_axis * node.list<std::int64_t>("kernel_shape").size();
}

bool has_distinct_axes_in_range(const GraphSource& node) {
  const auto rank = static_cast<std::int64_t>(node.input_shape().size());
  std::set<std::int64_t> seen;
  for (const std::int64_t axis : node.list<std::int64_t>("axes")) {
    if (axis < -rank || axis >= rank || !seen.insert((axis + rank) % rank).second) return false;
  }
  return !seen.empty();
}

bool is_defined_number(const GraphSource& node, const std::string& attribute, OrtOpAttrType type) {
  const double value = type == ORT_OP_ATTR_INT
                           ? static_cast<double>(node.get(attribute.c_str(), std::int64_t{0}))
                           : node.get(attribute.c_str(), 0.0F);
  if (attribute == "extrapolation_value") return true;
  if (attribute.starts_with("output_") || attribute == "sampling_ratio") return value >= 0;
  if (attribute == "cubic_coeff_a" || attribute == "spatial_scale") return std::isfinite(value);
  if (attribute == "p") return std::isfinite(value) && value > 0;
  return value == 0 || value == 1;  // The rest are flags.
}

// ONNX Runtime has already refused names and types that the opset lacks.
bool is_defined(const GraphSource& node, const std::string& attribute, OrtOpAttrType type) {
  if (type == ORT_OP_ATTR_STRING) return is_defined_word(node, attribute);
  if (type == ORT_OP_ATTR_INT || type == ORT_OP_ATTR_FLOAT) {
    return is_defined_number(node, attribute, type);
  }
  if (attribute == "kernel_shape" || attribute == "strides" || attribute == "dilations") {
    return is_window_list(node, attribute, 1, 1);
  }
  if (attribute == "pads") {
    return is_window_list(node, attribute, 2, 0) &&
           node.get("auto_pad", std::string("NOTSET")) == "NOTSET";
  }
  if (attribute == "scales") return are_at_least(node.list<float>("scales"), 1.0F);
  return attribute == "axes" && has_distinct_axes_in_range(node);
}

}  // namespace

bool follows_specification(Ort::ConstNode node) {
  const GraphSource source(node);
  const std::vector<Ort::ConstOpAttr> attributes = node.GetAttributes();
  return std::all_of(attributes.begin(), attributes.end(), [&](Ort::ConstOpAttr attribute) {
    return is_defined(source, attribute.GetName(), attribute.GetType());
  });
}

}  // namespace respool::ort
