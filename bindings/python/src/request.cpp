// Which keyword sets which field. Each take() returns whether it knew the keyword.
#include "request.hpp"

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
  const auto names = [&](const char* name, nb::handle& tensor) {
    return name != nullptr && !tensor && keyword.sets(name, tensor);
  };
  return keyword.sets("out", request.out) || names("x", request.x) ||
         (is_one_of<Resize>(op) && keyword.sets("dtype", request.dtype)) ||
         (is_one_of<MaxPool, GlobalMaxPool, AdaptiveMaxPool>(op) &&
          keyword.sets("return_indices", request.return_indices)) ||
         names(request.names.coordinates, request.coordinates) ||
         names(request.names.indices, request.indices);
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
}

std::string OperandNames::list() const {
  std::string text = "x";
  if (coordinates != nullptr) text.append(indices != nullptr ? ", " : " and ").append(coordinates);
  if (indices != nullptr) text.append(" and ").append(indices);
  return text;
}

Request::Request(const char* function, const Operator& defaults, const nb::kwargs& keywords)
    : op(defaults) {
  take_all(function, keywords, *this);
}

Request::Request(const char* function, const Operator& defaults, const nb::args& tensors,
                 const nb::kwargs& keywords)
    : op(defaults) {
  std::size_t used = 0;
  if (used < tensors.size()) x = tensors[used++];
  if (used < tensors.size() && names.coordinates != nullptr) coordinates = tensors[used++];
  if (used < tensors.size() && names.indices != nullptr) indices = tensors[used++];
  take_all(function, keywords, *this);
  if (!x || used < tensors.size() || (names.coordinates != nullptr && !coordinates) ||
      (names.indices != nullptr && !indices)) {
    const std::string list = names.list();
    raise(PyExc_TypeError, "%s() takes the tensor%s %s, followed by keywords", function,
          list == "x" ? "" : "s", list.c_str());
  }
}

}  // namespace respool::python
