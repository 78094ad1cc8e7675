// Reads a respool_operator. Each attribute is taken out of a copy of the struct as it is read, so
// whatever remains is an attribute that the operator does not have.
#include "bindings/c/operator.hpp"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>
#include <variant>

#include "bindings/attributes.hpp"

namespace respool::c {
namespace {

using bindings::for_each_attribute;

// The struct's size when the SONAME last changed. It stays as it is when fields are added.
constexpr std::size_t kOldestOperatorSize = offsetof(respool_operator, alpha) + sizeof(void*);

// An Operator is over a kilobyte, so the table holds functions that make them.
struct Defaults {
  Operator (*make)();
  [[nodiscard]] constexpr std::size_t index() const { return make().index(); }
};
template <class Op>
constexpr Defaults kDefaults{[] { return Operator(std::in_place_type<Op>); }};

struct Kind {
  respool_kind number;
  Defaults defaults;
};

constexpr Kind kKinds[] = {
    {RESPOOL_RESIZE, kDefaults<Resize>},
    {RESPOOL_MAX_POOL, kDefaults<MaxPool>},
    {RESPOOL_AVERAGE_POOL, kDefaults<AveragePool>},
    {RESPOOL_LP_POOL, kDefaults<LpPool>},
    {RESPOOL_GLOBAL_MAX_POOL, kDefaults<GlobalMaxPool>},
    {RESPOOL_GLOBAL_AVERAGE_POOL, kDefaults<GlobalAveragePool>},
    {RESPOOL_GLOBAL_LP_POOL, kDefaults<GlobalLpPool>},
    {RESPOOL_ADAPTIVE_MAX_POOL, kDefaults<AdaptiveMaxPool>},
    {RESPOOL_ADAPTIVE_AVERAGE_POOL, kDefaults<AdaptiveAveragePool>},
    {RESPOOL_MAX_UNPOOL, kDefaults<MaxUnpool>},
    {RESPOOL_ROI_ALIGN, kDefaults<RoiAlign>},
    {RESPOOL_GRID_SAMPLE, kDefaults<GridSample>},
    {RESPOOL_RESIZE_YUV, kDefaults<ResizeYuv>},
};
static_assert(bindings::lists_every_operator(kKinds));

Operator defaults_of(Reader& reader, respool_kind number) {
  for (const Kind& kind : kKinds) {
    if (kind.number == number) return kind.defaults.make();
  }
  reader.fail(StatusCode::invalid_argument,
              "kind is %d, but must be one of RESPOOL_RESIZE (%d) to RESPOOL_RESIZE_YUV (%d)",
              number, RESPOOL_RESIZE, RESPOOL_RESIZE_YUV);
  return {};
}

template <class Given>
bool is_given(const Given& value) {
  if constexpr (requires { value.size; }) {
    return value.size != 0;
  } else {
    return value != Given{};
  }
}

// `field` holds its default, which a null pointer leaves.
template <class Given, class Field>
void convert(Reader& reader, const char* name, const Given& value, Field& field) {
  if constexpr (std::is_enum_v<Field>) {
    field = reader.choice(value, field);
  } else if constexpr (std::is_same_v<Given, const char*>) {
    // A choice that has no default.
    if (value != nullptr) field = reader.choice(value, typename Field::value_type{});
  } else if constexpr (requires { field.size_bytes(); }) {
    field = reader.span(name, value);
  } else if constexpr (requires { value.size; }) {
    if (is_given(value)) field = reader.list(name, value);
  } else if constexpr (std::is_same_v<Field, std::optional<Quantization>>) {
    if (value == nullptr) return;
    field = Quantization{};
    for_each_attribute<Quantization>([&](const auto& part) { part.of(*field) = part.of(*value); });
  } else if constexpr (std::is_pointer_v<Given>) {
    if (value != nullptr) field = *value;
  } else {
    field = static_cast<Field>(value);
  }
}

void convert_fractions(Reader& reader, respool_ints given, List<Scale>& scales) {
  const auto terms = reader.span("scale_fractions", given);
  if (terms.empty()) return;
  if (!scales.empty()) {
    reader.fail(StatusCode::invalid_argument,
                "scales and scale_fractions are both given; give one");
  }
  if (terms.size() % 2 != 0) {
    reader.fail(StatusCode::invalid_argument,
                "scale_fractions has %zu entries, but needs two for each axis", terms.size());
  }
  for (std::size_t i = 0; i < std::min(terms.size() / 2, Dims::kCapacity); ++i) {
    scales.push_back({terms[2 * i], terms[2 * i + 1]});
  }
}

template <class Op>
void take_attributes(Reader& reader, respool_operator& given, Op& op) {
  for_each_attribute<Op>([&](const auto& attribute) {
    auto& field = attribute.of(op);
    convert(reader, attribute.name, std::exchange(attribute.of(given), {}), field);
    if constexpr (std::is_same_v<decltype(field), List<Scale>&>) {
      convert_fractions(reader, std::exchange(given.scale_fractions, {}), field);
    }
  });
}

void refuse_leftovers(Reader& reader, const respool_operator& given) {
  for_each_attribute<respool_operator>([&](const auto& attribute) {
    if (!is_given(attribute.of(given))) return;
    reader.fail(StatusCode::invalid_argument,
                "%s is given, but the operator of kind %d has no such attribute; leave it zero",
                attribute.name, given.kind);
  });
}

}  // namespace

Operator read_operator(Reader& reader, const respool_operator* given) noexcept {
  respool_operator rest = reader.growable("operator", given, kOldestOperatorSize);
  Operator result = defaults_of(reader, rest.kind);
  std::visit([&](auto& op) { take_attributes(reader, rest, op); }, result);
  refuse_leftovers(reader, rest);
  return result;
}

}  // namespace respool::c
