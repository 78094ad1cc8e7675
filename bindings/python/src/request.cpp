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
  return keyword.sets("out", request.out) || (!request.x && keyword.sets("x", request.x)) ||
         (is_one_of<Resize>(op) && keyword.sets("dtype", request.dtype)) ||
         (is_one_of<MaxPool, GlobalMaxPool, AdaptiveMaxPool>(op) &&
          keyword.sets("return_indices", request.return_indices)) ||
         (is_one_of<MaxUnpool>(op) && !request.indices && keyword.sets("indices", request.indices));
}

bool take(const Keyword& keyword, Request& request) {
  // Every function accepts a convention, though most compute the same under both.
  Convention unused{};
  return std::visit([&](auto& op) { return take_attribute(keyword, op, request); }, request.op) ||
         take_tensor(keyword, request) || keyword.sets("threads", request.execution.threads) ||
         keyword.sets("target", request.execution.target) || keyword.sets("convention", unused);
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
}

}  // namespace respool::python
