// Reads a respool_operator. Each attribute is taken out of a copy of the struct as it is read, so
// whatever remains is an attribute that the operator does not have.
#include "bindings/c/operator.hpp"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>

namespace respool::c {
namespace {

constexpr std::size_t kOldestSize = offsetof(respool_operator, convention) + sizeof(const char*);

template <class T>
T take(T& field) {
  return std::exchange(field, T{});
}

template <class T>
T take_or(const T*& field, T fallback) {
  const T* value = take(field);
  return value ? *value : fallback;
}

template <class T>
bool is_given(const T& field) {
  if constexpr (requires { field.size; }) {
    return field.size != 0;
  } else {
    return field != T{};
  }
}

List<Scale> take_scales(Reader& reader, respool_operator& op) {
  const List<float> scales = reader.list("scales", take(op.scales));
  const auto terms = reader.span("scale_fractions", take(op.scale_fractions));
  if (terms.empty()) return scales;
  if (!scales.empty()) {
    reader.fail(StatusCode::invalid_argument,
                "scales and scale_fractions are both given; give one");
  }
  if (terms.size() % 2 != 0) {
    reader.fail(StatusCode::invalid_argument,
                "scale_fractions has %zu entries, but needs two for each axis", terms.size());
  }
  List<Scale> fractions;
  for (std::size_t i = 0; i < std::min(terms.size() / 2, Dims::kCapacity); ++i) {
    fractions.push_back({terms[2 * i], terms[2 * i + 1]});
  }
  return fractions;
}

std::optional<Quantization> take_quantization(respool_operator& op) {
  const respool_quantization* given = take(op.quantization);
  if (!given) return std::nullopt;
  return Quantization{given->x_scale, given->x_zero_point, given->y_scale, given->y_zero_point};
}

Resize take_resize(Reader& reader, respool_operator& op) {
  Resize resize;
  resize.sizes = reader.list("sizes", take(op.sizes));
  resize.scales = take_scales(reader, op);
  resize.axes = reader.list("axes", take(op.axes));
  resize.mode = reader.choice(take(op.mode), resize.mode);
  resize.coordinate_transformation_mode =
      reader.choice(take(op.coordinate_transformation_mode), resize.coordinate_transformation_mode);
  resize.nearest_mode = reader.choice(take(op.nearest_mode), resize.nearest_mode);
  resize.keep_aspect_ratio_policy =
      reader.choice(take(op.keep_aspect_ratio_policy), resize.keep_aspect_ratio_policy);
  resize.antialias = take(op.antialias) != 0;
  resize.exclude_outside = take(op.exclude_outside) != 0;
  resize.cubic_coeff_a = take_or(op.cubic_coeff_a, resize.cubic_coeff_a);
  resize.roi = reader.list("roi", take(op.roi));
  resize.extrapolation_value = take(op.extrapolation_value);
  resize.channel_scale = reader.span("channel_scale", take(op.channel_scale));
  resize.channel_bias = reader.span("channel_bias", take(op.channel_bias));
  resize.channel_axis = take_or(op.channel_axis, resize.channel_axis);
  resize.output_shape = reader.list("output_shape", take(op.output_shape));
  resize.convention = reader.choice(take(op.convention), resize.convention);
  return resize;
}

// Takes those of the pooling attributes that `Pool` has.
template <class Pool>
Pool take_pool([[maybe_unused]] Reader& reader, [[maybe_unused]] respool_operator& op) {
  Pool pool;
  if constexpr (requires { pool.kernel_shape; }) {
    pool.kernel_shape = reader.list("kernel_shape", take(op.kernel_shape));
    pool.strides = reader.list("strides", take(op.strides));
    pool.pads = reader.list("pads", take(op.pads));
    pool.output_shape = reader.list("output_shape", take(op.output_shape));
  }
  if constexpr (requires { pool.dilations; }) {
    pool.dilations = reader.list("dilations", take(op.dilations));
    pool.auto_pad = reader.choice(take(op.auto_pad), pool.auto_pad);
    pool.ceil_mode = take(op.ceil_mode) != 0;
  }
  if constexpr (requires { pool.count_include_pad; }) {
    pool.count_include_pad = take(op.count_include_pad) != 0;
  }
  if constexpr (requires { pool.output_size; }) {
    pool.output_size = reader.list("output_size", take(op.output_size));
  }
  if constexpr (requires { pool.convention; }) {
    pool.convention = reader.choice(take(op.convention), pool.convention);
  }
  if constexpr (requires { pool.storage_order; }) pool.storage_order = take(op.storage_order);
  if constexpr (requires { pool.p; }) pool.p = take_or(op.p, pool.p);
  if constexpr (requires { pool.quantization; }) pool.quantization = take_quantization(op);
  return pool;
}

Operator take_operator(Reader& reader, respool_operator& op) {
  switch (op.kind) {
    case RESPOOL_RESIZE:
      return take_resize(reader, op);
    case RESPOOL_MAX_POOL:
      return take_pool<MaxPool>(reader, op);
    case RESPOOL_AVERAGE_POOL:
      return take_pool<AveragePool>(reader, op);
    case RESPOOL_LP_POOL:
      return take_pool<LpPool>(reader, op);
    case RESPOOL_GLOBAL_MAX_POOL:
      return take_pool<GlobalMaxPool>(reader, op);
    case RESPOOL_GLOBAL_AVERAGE_POOL:
      return take_pool<GlobalAveragePool>(reader, op);
    case RESPOOL_GLOBAL_LP_POOL:
      return take_pool<GlobalLpPool>(reader, op);
    case RESPOOL_ADAPTIVE_MAX_POOL:
      return take_pool<AdaptiveMaxPool>(reader, op);
    case RESPOOL_ADAPTIVE_AVERAGE_POOL:
      return take_pool<AdaptiveAveragePool>(reader, op);
    case RESPOOL_MAX_UNPOOL:
      return take_pool<MaxUnpool>(reader, op);
    default:
      reader.fail(StatusCode::invalid_argument,
                  "kind is %d, but must be one of RESPOOL_RESIZE (%d) to RESPOOL_MAX_UNPOOL (%d)",
                  op.kind, RESPOOL_RESIZE, RESPOOL_MAX_UNPOOL);
      return {};
  }
}

void refuse_leftovers(Reader& reader, const respool_operator& op) {
  const auto refuse = [&](const char* attribute, const auto& value) {
    if (!is_given(value)) return;
    reader.fail(StatusCode::invalid_argument,
                "%s is given, but the operator of kind %d has no such attribute; leave it zero",
                attribute, op.kind);
  };
  refuse("sizes", op.sizes);
  refuse("scales", op.scales);
  refuse("scale_fractions", op.scale_fractions);
  refuse("axes", op.axes);
  refuse("mode", op.mode);
  refuse("coordinate_transformation_mode", op.coordinate_transformation_mode);
  refuse("nearest_mode", op.nearest_mode);
  refuse("keep_aspect_ratio_policy", op.keep_aspect_ratio_policy);
  refuse("antialias", op.antialias);
  refuse("exclude_outside", op.exclude_outside);
  refuse("cubic_coeff_a", op.cubic_coeff_a);
  refuse("roi", op.roi);
  refuse("extrapolation_value", op.extrapolation_value);
  refuse("channel_scale", op.channel_scale);
  refuse("channel_bias", op.channel_bias);
  refuse("channel_axis", op.channel_axis);
  refuse("kernel_shape", op.kernel_shape);
  refuse("strides", op.strides);
  refuse("pads", op.pads);
  refuse("dilations", op.dilations);
  refuse("auto_pad", op.auto_pad);
  refuse("ceil_mode", op.ceil_mode);
  refuse("count_include_pad", op.count_include_pad);
  refuse("storage_order", op.storage_order);
  refuse("p", op.p);
  refuse("output_size", op.output_size);
  refuse("quantization", op.quantization);
  refuse("output_shape", op.output_shape);
  refuse("convention", op.convention);
}

}  // namespace

Operator read_operator(Reader& reader, const respool_operator* given) noexcept {
  respool_operator op = reader.growable("operator", given, kOldestSize);
  Operator result = take_operator(reader, op);
  refuse_leftovers(reader, op);
  return result;
}

}  // namespace respool::c
