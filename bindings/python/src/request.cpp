// Which keyword sets which field. Each take() returns whether it knew the keyword.
#include "request.hpp"

#include <optional>
#include <variant>

#include "errors.hpp"
#include "keyword.hpp"

namespace respool::python {
namespace {

template <class Pool>
bool take_placement(const Keyword& keyword, Pool& op) {
  return keyword.sets("kernel_shape", op.kernel_shape) || keyword.sets("strides", op.strides) ||
         keyword.sets("pads", op.pads) || keyword.sets("output_shape", op.output_shape);
}

template <class Pool>
bool take_window(const Keyword& keyword, Pool& op) {
  return take_placement(keyword, op) || keyword.sets("dilations", op.dilations) ||
         keyword.sets("auto_pad", op.auto_pad) || keyword.sets("ceil_mode", op.ceil_mode);
}

bool take_quantization(const Keyword& keyword, std::optional<Quantization>& field) {
  Quantization merged = field.value_or(Quantization{});
  const bool known = keyword.sets("x_scale", merged.x_scale) ||
                     keyword.sets("y_scale", merged.y_scale) ||
                     keyword.sets("x_zero_point", merged.x_zero_point) ||
                     keyword.sets("y_zero_point", merged.y_zero_point);
  if (known && !keyword.value.is_none()) field = merged;
  return known;
}

bool take(const Keyword& keyword, Resize& op, Request& request) {
  return keyword.sets("sizes", op.sizes) || keyword.sets("scales", op.scales) ||
         keyword.sets("axes", op.axes) || keyword.sets("mode", op.mode) ||
         keyword.sets("coordinate_transformation_mode", op.coordinate_transformation_mode) ||
         keyword.sets("nearest_mode", op.nearest_mode) || keyword.sets("antialias", op.antialias) ||
         keyword.sets("exclude_outside", op.exclude_outside) ||
         keyword.sets("cubic_coeff_a", op.cubic_coeff_a) ||
         keyword.sets("keep_aspect_ratio_policy", op.keep_aspect_ratio_policy) ||
         keyword.sets("roi", op.roi) ||
         keyword.sets("extrapolation_value", op.extrapolation_value) ||
         keyword.sets("output_shape", op.output_shape) ||
         keyword.sets("convention", op.convention) || keyword.sets("dtype", request.dtype) ||
         keyword.sets("channel_scale", request.channel_scale) ||
         keyword.sets("channel_bias", request.channel_bias) ||
         keyword.sets("channel_axis", op.channel_axis);
}

bool take(const Keyword& keyword, MaxPool& op, Request& request) {
  return take_window(keyword, op) || keyword.sets("storage_order", op.storage_order) ||
         keyword.sets("return_indices", request.return_indices);
}

bool take(const Keyword& keyword, AveragePool& op, Request& /*request*/) {
  return take_window(keyword, op) || keyword.sets("count_include_pad", op.count_include_pad) ||
         take_quantization(keyword, op.quantization);
}

bool take(const Keyword& keyword, LpPool& op, Request& /*request*/) {
  return take_window(keyword, op) || keyword.sets("p", op.p);
}

bool take(const Keyword& keyword, GlobalMaxPool& /*op*/, Request& request) {
  return keyword.sets("return_indices", request.return_indices);
}

bool take(const Keyword& keyword, GlobalAveragePool& op, Request& /*request*/) {
  return take_quantization(keyword, op.quantization);
}

bool take(const Keyword& keyword, GlobalLpPool& op, Request& /*request*/) {
  return keyword.sets("p", op.p);
}

bool take(const Keyword& keyword, AdaptiveMaxPool& op, Request& request) {
  return keyword.sets("output_size", op.output_size) ||
         keyword.sets("return_indices", request.return_indices);
}

bool take(const Keyword& keyword, AdaptiveAveragePool& op, Request& /*request*/) {
  return keyword.sets("output_size", op.output_size) || take_quantization(keyword, op.quantization);
}

bool take(const Keyword& keyword, MaxUnpool& op, Request& request) {
  return take_placement(keyword, op) || keyword.sets("convention", op.convention) ||
         (!request.indices && keyword.sets("indices", request.indices));
}

bool take(const Keyword& keyword, Request& request) {
  // Every function accepts a convention, though most compute the same under both.
  Convention unused{};
  return keyword.sets("out", request.out) || keyword.sets("threads", request.execution.threads) ||
         keyword.sets("target", request.execution.target) ||
         std::visit([&](auto& op) { return take(keyword, op, request); }, request.op) ||
         keyword.sets("convention", unused) || (!request.x && keyword.sets("x", request.x));
}

}  // namespace

Request::Request(const char* function, const Operator& defaults, const nb::args& tensors,
                 const nb::kwargs& keywords)
    : op(defaults) {
  const bool unpools = std::holds_alternative<MaxUnpool>(op);
  if (!tensors.empty()) x = tensors[0];
  if (tensors.size() > 1) indices = tensors[1];
  for (const auto [key, value] : keywords) {
    const char* name = PyUnicode_AsUTF8(key.ptr());
    if (name == nullptr || !take({name, value}, *this)) {
      raise(PyExc_TypeError, "%s() got an unexpected keyword argument %R", function, key.ptr());
    }
  }
  if (!x || indices.is_valid() != unpools || tensors.size() > 2) {
    raise(PyExc_TypeError, "%s() takes %s, followed by keywords", function,
          unpools ? "the tensors x and indices" : "the tensor x");
  }
  if (auto* resize = std::get_if<Resize>(&op)) {
    resize->channel_scale = channel_scale;
    resize->channel_bias = channel_bias;
  }
}

}  // namespace respool::python
