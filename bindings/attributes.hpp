// The one list of attributes, from which every binding reads its operators. An attribute has the
// same name in C++, C, Python and ONNX, and an operator has those that are fields of its struct.
#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

#include "respool/operators.hpp"

namespace respool::bindings {

// `of(holder)` is the field of that name, in any struct that has one.
template <class Accessor>
struct Attribute {
  const char* name;
  Accessor of;

  template <class Holder>
  static constexpr bool kIsIn = std::is_invocable_v<Accessor, Holder&>;
};

template <class Accessor>
constexpr Attribute<Accessor> named(const char* name, Accessor of) {
  return {name, of};
}

#define RESPOOL_ATTRIBUTE(field) \
  named(#field, [](auto& holder) -> decltype((holder.field)) { return holder.field; })

inline constexpr std::tuple kAttributes{
    // Resize
    RESPOOL_ATTRIBUTE(sizes),
    RESPOOL_ATTRIBUTE(scales),
    RESPOOL_ATTRIBUTE(scale_fractions),  // Only in C, whose scales are plain floats.
    RESPOOL_ATTRIBUTE(axes),
    RESPOOL_ATTRIBUTE(mode),
    RESPOOL_ATTRIBUTE(coordinate_transformation_mode),
    RESPOOL_ATTRIBUTE(nearest_mode),
    RESPOOL_ATTRIBUTE(keep_aspect_ratio_policy),
    RESPOOL_ATTRIBUTE(antialias),
    RESPOOL_ATTRIBUTE(exclude_outside),
    RESPOOL_ATTRIBUTE(cubic_coeff_a),
    RESPOOL_ATTRIBUTE(roi),
    RESPOOL_ATTRIBUTE(extrapolation_value),
    RESPOOL_ATTRIBUTE(channel_scale),
    RESPOOL_ATTRIBUTE(channel_bias),
    RESPOOL_ATTRIBUTE(channel_axis),
    RESPOOL_ATTRIBUTE(lanczos_radius),
    RESPOOL_ATTRIBUTE(box),
    RESPOOL_ATTRIBUTE(crop),
    RESPOOL_ATTRIBUTE(alpha),
    RESPOOL_ATTRIBUTE(extrapolation_values),
    RESPOOL_ATTRIBUTE(argmax),
    RESPOOL_ATTRIBUTE(threshold),
    // ResizeYuv, which also has many of those
    RESPOOL_ATTRIBUTE(matrix),
    RESPOOL_ATTRIBUTE(range),
    RESPOOL_ATTRIBUTE(chroma_location),
    RESPOOL_ATTRIBUTE(bits),
    // Pooling
    RESPOOL_ATTRIBUTE(kernel_shape),
    RESPOOL_ATTRIBUTE(strides),
    RESPOOL_ATTRIBUTE(pads),
    RESPOOL_ATTRIBUTE(dilations),
    RESPOOL_ATTRIBUTE(auto_pad),
    RESPOOL_ATTRIBUTE(ceil_mode),
    RESPOOL_ATTRIBUTE(count_include_pad),
    RESPOOL_ATTRIBUTE(storage_order),
    RESPOOL_ATTRIBUTE(p),
    RESPOOL_ATTRIBUTE(output_size),
    RESPOOL_ATTRIBUTE(quantization),
    // RoiAlign and GridSample, which also have `mode`
    RESPOOL_ATTRIBUTE(output_height),
    RESPOOL_ATTRIBUTE(output_width),
    RESPOOL_ATTRIBUTE(sampling_ratio),
    RESPOOL_ATTRIBUTE(spatial_scale),
    RESPOOL_ATTRIBUTE(padding_mode),
    RESPOOL_ATTRIBUTE(align_corners),
    // Resize and pooling
    RESPOOL_ATTRIBUTE(output_shape),
    RESPOOL_ATTRIBUTE(convention),
    // Inside `quantization`
    RESPOOL_ATTRIBUTE(x_scale),
    RESPOOL_ATTRIBUTE(x_zero_point),
    RESPOOL_ATTRIBUTE(y_scale),
    RESPOOL_ATTRIBUTE(y_zero_point),
};

#undef RESPOOL_ATTRIBUTE

// Calls visit(attribute) for each attribute that `Holder` has.
template <class Holder, class Visit>
constexpr void for_each_attribute(Visit visit) {
  const auto visit_if_held = [&]<class Listed>(const Listed& attribute) {
    if constexpr (Listed::template kIsIn<Holder>) visit(attribute);
  };
  std::apply([&](const auto&... attributes) { (visit_if_held(attributes), ...); }, kAttributes);
}

// For a static_assert on a binding's table, whose rows each hold an Operator called `defaults`.
consteval bool lists_every_operator(const auto& table) {
  for (std::size_t index = 0; index < std::variant_size_v<Operator>; ++index) {
    const auto is_it = [&](const auto& row) { return row.defaults.index() == index; };
    if (std::none_of(std::begin(table), std::end(table), is_it)) return false;
  }
  return true;
}

namespace completeness {

template <std::size_t>
struct AnyValue {
  template <class T>
  operator T() const;
};

// An aggregate takes no more initialisers than it has fields.
template <class Holder, std::size_t... kFields>
consteval bool has_exactly(std::index_sequence<kFields...> /*fields*/) {
  constexpr bool kHasThese = requires { Holder{AnyValue<kFields>{}...}; };
  constexpr bool kHasMore = requires { Holder{AnyValue<kFields>{}..., {}}; };
  return kHasThese && !kHasMore;
}

template <class Holder>
consteval std::size_t count_listed() {
  std::size_t count = 0;
  for_each_attribute<Holder>([&](const auto& /*attribute*/) { ++count; });
  return count;
}

template <class Holder>
constexpr bool kIsListed = has_exactly<Holder>(std::make_index_sequence<count_listed<Holder>()>());

template <class... Ops>
constexpr bool kIsListed<std::variant<Ops...>> = (kIsListed<Ops> && ...);

static_assert(kIsListed<Operator> && kIsListed<Quantization>, "kAttributes lacks a field");

}  // namespace completeness
}  // namespace respool::bindings
