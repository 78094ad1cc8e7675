// Which keyword sets which field. Each take() returns whether it knew the keyword.
#include "request.hpp"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <variant>
#include <vector>

#include "attributes.hpp"
#include "errors.hpp"
#include "keyword.hpp"

namespace respool::python {
namespace {

template <class Holder>
bool take_attribute(const Keyword& keyword, Holder& holder, Request& request);

template <class Field>
bool take(const Keyword& keyword, const char* name, Field& field, Request& /*request*/) {
  return keyword.sets(name, field);
}

bool take(const Keyword& keyword, const char* name, std::span<const float>& field,
          Request& request) {
  std::vector<float> values;
  if (!keyword.sets(name, values)) return false;
  field = request.borrowed_values.emplace_back(std::move(values));
  return true;
}

// Python has no keyword for this list: `extrapolation_value` takes it.
bool take(const Keyword& keyword, const char* /*name*/, std::span<const double>& field,
          Request& request) {
  if (!keyword.sets("extrapolation_value", request.extrapolation_values)) return false;
  field = request.extrapolation_values;
  return true;
}

// A sequence is left for the list above.
bool take(const Keyword& keyword, const char* name, double& field, Request& /*request*/) {
  const bool is_list = keyword.is("extrapolation_value") && is_sequence(keyword.value);
  return !is_list && keyword.sets(name, field);
}

// Its parts are keywords of their own.
bool take(const Keyword& keyword, const char* /*name*/, std::optional<Quantization>& field,
          Request& request) {
  Quantization merged = field.value_or(Quantization{});
  const bool known = take_attribute(keyword, merged, request);
  if (known && !keyword.value.is_none()) field = merged;
  return known;
}

template <class Holder>
bool take_attribute(const Keyword& keyword, Holder& holder, Request& request) {
  bool known = false;
  bindings::for_each_attribute<Holder>([&](const auto& attribute) {
    known = known || take(keyword, attribute.name, attribute.of(holder), request);
  });
  return known;
}

template <class... Ops>
bool is_one_of(const Operator& op) {
  return (std::holds_alternative<Ops>(op) || ...);
}

// The keywords that describe tensors, and so are no field of the operator.
bool take_tensor(const Keyword& keyword, Request& request) {
  const Operator& op = request.op;
  for (std::size_t i = 0; i < request.names.in_order.size(); ++i) {
    nb::handle& tensor = request.inputs[i];
    if (!tensor && keyword.sets(request.names.in_order[i], tensor)) return true;
  }
  return keyword.sets("out", request.out) ||
         (is_one_of<Resize, ResizeYuv>(op) && keyword.sets("dtype", request.dtype)) ||
         (is_one_of<MaxPool, GlobalMaxPool, AdaptiveMaxPool>(op) &&
          keyword.sets("return_indices", request.return_indices));
}

// Every function accepts the conventions of ONNX, though most compute the same under both.
bool take_unused_convention(const Keyword& keyword) {
  Convention convention{};
  if (!keyword.sets("convention", convention)) return false;
  if (convention != Convention::frameworks && convention != Convention::onnx) {
    raise(PyExc_ValueError, "convention is %s, but outside resize it must be frameworks or onnx",
          name(convention));
  }
  return true;
}

bool take(const Keyword& keyword, Request& request) {
  return std::visit([&](auto& op) { return take_attribute(keyword, op, request); }, request.op) ||
         take_tensor(keyword, request) || keyword.sets("threads", request.execution.threads) ||
         keyword.sets("target", request.execution.target) || take_unused_convention(keyword);
}

void take_all(const char* function, const nb::kwargs& keywords, Request& request) {
  for (const auto [key, value] : keywords) {
    const char* name = PyUnicode_AsUTF8(key.ptr());
    if (name == nullptr || !take({name, value}, request)) {
      raise(PyExc_TypeError, "%s() got an unexpected keyword argument %R", function, key.ptr());
    }
  }
}

}  // namespace

OperandNames::OperandNames(const Operator& op) {
  if (is_one_of<MaxUnpool>(op)) indices = "indices";
  if (is_one_of<GridSample>(op)) coordinates = "grid";
  if (is_one_of<RoiAlign>(op)) {
    coordinates = "rois";
    indices = "batch_indices";
  }
  has_chroma = is_one_of<ResizeYuv>(op);
  if (has_chroma) {
    input = "y";
    in_order = {input, "u", "v"};
    return;
  }
  for (const char* name : {input, coordinates, indices}) {
    if (name != nullptr) in_order.push_back(name);
  }
}

std::string OperandNames::list() const {
  std::string text = input;
  for (std::size_t i = 1; i < in_order.size(); ++i) {
    text.append(i + 1 < in_order.size() ? ", " : " and ").append(in_order[i]);
  }
  return text;
}

Request::Request(const char* function, const Operator& defaults, const nb::kwargs& keywords)
    : op(defaults) {
  take_all(function, keywords, *this);
}

Request::Request(const char* function, const Operator& defaults, const nb::args& tensors,
                 const nb::kwargs& keywords)
    : op(defaults) {
  const std::size_t count = names.in_order.size();
  for (std::size_t i = 0; i < std::min(count, tensors.size()); ++i) inputs[i] = tensors[i];
  take_all(function, keywords, *this);
  const auto is_given = [](nb::handle tensor) { return tensor.is_valid(); };
  if (tensors.size() > count || !std::all_of(inputs.begin(), inputs.begin() + count, is_given)) {
    raise(PyExc_TypeError, "%s() takes the tensor%s %s, followed by keywords", function,
          count == 1 ? "" : "s", names.list().c_str());
  }
}

}  // namespace respool::python
