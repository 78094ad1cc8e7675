#include "tests/support/case.hpp"

#include <array>
#include <iomanip>
#include <sstream>

namespace respool::test {
namespace {

using Out = std::ostringstream;

template <class T>
void print(Out& out, const T& value) {
  if constexpr (std::is_enum_v<T>) {
    out << name(value);
  } else if constexpr (std::is_same_v<T, Scale>) {
    if (value.is_fraction) out << "Scale(" << value.numerator << ", " << value.denominator << ")";
    if (!value.is_fraction) out << value.value;
  } else if constexpr (std::is_same_v<T, Quantization>) {
    out << '{' << value.x_scale << ", " << value.x_zero_point << ", " << value.y_scale << ", "
        << value.y_zero_point << '}';
  } else if constexpr (requires { value.size(); }) {
    out << '{';
    for (std::size_t i = 0; i < std::min<std::size_t>(value.size(), 64); ++i) {
      if (i > 0) out << ", ";
      print(out, value[i]);
    }
    out << (value.size() > 64 ? ", ...}" : "}");
  } else {
    out << value;
  }
}

// Leaves out a list that was not given.
template <class T>
void field(Out& out, const char* label, const T& value) {
  if constexpr (requires { value.empty(); }) {
    if (value.empty()) return;
  }
  out << '.' << label << " = ";
  print(out, value);
  out << ", ";
}

void fields(Out& out, const Resize& op) {
  field(out, "sizes", op.sizes);
  field(out, "scales", op.scales);
  field(out, "axes", op.axes);
  field(out, "mode", op.mode);
  field(out, "coordinate_transformation_mode", op.coordinate_transformation_mode);
  field(out, "nearest_mode", op.nearest_mode);
  field(out, "antialias", op.antialias);
  field(out, "exclude_outside", op.exclude_outside);
  field(out, "cubic_coeff_a", op.cubic_coeff_a);
  field(out, "keep_aspect_ratio_policy", op.keep_aspect_ratio_policy);
  field(out, "roi", op.roi);
  field(out, "extrapolation_value", op.extrapolation_value);
  field(out, "output_shape", op.output_shape);
  field(out, "convention", op.convention);
  field(out, "channel_scale", op.channel_scale);
  field(out, "channel_bias", op.channel_bias);
  if (op.channel_axis) field(out, "channel_axis", *op.channel_axis);
  field(out, "lanczos_radius", op.lanczos_radius);
  field(out, "box", op.box);
  field(out, "crop", op.crop);
  if (op.alpha) field(out, "alpha", *op.alpha);
  field(out, "extrapolation_values", op.extrapolation_values);
  if (op.argmax) field(out, "argmax", op.argmax);
  if (op.threshold) out << ".threshold = " << std::hexfloat << *op.threshold << std::defaultfloat;
}

void fields(Out& out, const ResizeYuv& op) {
  if (op.matrix) field(out, "matrix", *op.matrix);
  if (op.range) field(out, "range", *op.range);
  field(out, "sizes", op.sizes);
  field(out, "mode", op.mode);
  field(out, "nearest_mode", op.nearest_mode);
  field(out, "antialias", op.antialias);
  field(out, "exclude_outside", op.exclude_outside);
  field(out, "cubic_coeff_a", op.cubic_coeff_a);
  field(out, "lanczos_radius", op.lanczos_radius);
  field(out, "box", op.box);
  field(out, "crop", op.crop);
  field(out, "extrapolation_value", op.extrapolation_value);
  field(out, "extrapolation_values", op.extrapolation_values);
  field(out, "channel_scale", op.channel_scale);
  field(out, "channel_bias", op.channel_bias);
  field(out, "chroma_location", op.chroma_location);
  if (op.bits) field(out, "bits", *op.bits);
}

void fields(Out& out, const RoiAlign& op) {
  field(out, "mode", op.mode);
  field(out, "output_height", op.output_height);
  field(out, "output_width", op.output_width);
  field(out, "sampling_ratio", op.sampling_ratio);
  field(out, "spatial_scale", op.spatial_scale);
  field(out, "coordinate_transformation_mode", op.coordinate_transformation_mode);
}

void fields(Out& out, const GridSample& op) {
  field(out, "mode", op.mode);
  field(out, "padding_mode", op.padding_mode);
  field(out, "align_corners", op.align_corners);
}

template <class Pool>
void fields(Out& out, const Pool& op) {
  if constexpr (requires { op.kernel_shape; }) {
    field(out, "kernel_shape", op.kernel_shape);
    field(out, "strides", op.strides);
    field(out, "pads", op.pads);
  }
  if constexpr (requires { op.dilations; }) {
    field(out, "dilations", op.dilations);
    field(out, "auto_pad", op.auto_pad);
    field(out, "ceil_mode", op.ceil_mode);
  }
  if constexpr (std::is_same_v<Pool, MaxPool>) field(out, "storage_order", op.storage_order);
  if constexpr (requires { op.count_include_pad; }) {
    field(out, "count_include_pad", op.count_include_pad);
  }
  if constexpr (requires { op.p; }) field(out, "p", op.p);
  if constexpr (requires { op.output_shape; }) field(out, "output_shape", op.output_shape);
  if constexpr (requires { op.output_size; }) field(out, "output_size", op.output_size);
  if constexpr (requires { op.convention; }) field(out, "convention", op.convention);
  if constexpr (requires { op.quantization; }) {
    if (op.quantization) field(out, "quantization", *op.quantization);
  }
}

void print_layout(Out& out, const char* label, const Layout& layout) {
  out << '\n'
      << label << ": {" << name(layout.type) << ", " << describe(layout.shape) << ", "
      << describe(layout.strides) << '}';
}

}  // namespace

std::string describe(const Dims& dims) {
  Out out;
  print(out, dims);
  return out.str();
}

std::string describe(const Operator& op) {
  constexpr std::array kNames{"Resize",       "MaxPool",         "AveragePool",
                              "LpPool",       "GlobalMaxPool",   "GlobalAveragePool",
                              "GlobalLpPool", "AdaptiveMaxPool", "AdaptiveAveragePool",
                              "MaxUnpool",    "RoiAlign",        "GridSample",
                              "ResizeYuv"};
  static_assert(kNames.size() == std::variant_size_v<Operator>);
  Out out;
  out << std::setprecision(9) << std::boolalpha << kNames[op.index()] << '{';
  std::visit([&](const auto& as) { fields(out, as); }, op);
  out << '}';
  return out.str();
}

std::string describe(const Case& c) {
  Out out;
  out << std::setprecision(9) << describe(c.op);
  print_layout(out, "input", c.layouts.input);
  print_layout(out, "output", c.layouts.output);
  if (c.layouts.indices) print_layout(out, "indices", *c.layouts.indices);
  if (c.layouts.coordinates) print_layout(out, "coordinates", *c.layouts.coordinates);
  if (c.layouts.u) print_layout(out, "u", *c.layouts.u);
  if (c.layouts.v) print_layout(out, "v", *c.layouts.v);
  if (c.v_after_u != 0) out << ", which begins " << c.v_after_u << " after u";
  out << "\nbuffers: " << c.placement.gap << " bytes from the guard page at their "
      << (c.placement.at_end ? "end" : "start") << "\ndata: ";
  std::vector<double> head;
  for (std::int64_t i = 0; i < std::min<std::int64_t>(c.input.size(), 65); ++i) {
    head.push_back(c.input.get(i));
  }
  print(out, head);
  out << ' ';
  field(out, "input_indices", c.input_indices);
  field(out, "coordinates", c.coordinates.values());
  return out.str();
}

}  // namespace respool::test
