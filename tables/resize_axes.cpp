#include "tables/resize_axes.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "tables/checks.hpp"
#include "tables/libraries.hpp"
#include "tables/problem.hpp"
#include "tables/regions.hpp"

namespace respool {
namespace {

Status check_modes(const Resize& op) {
  RESPOOL_TRY(check_enum("mode", op.mode));
  RESPOOL_TRY(check_enum("coordinate_transformation_mode", op.coordinate_transformation_mode));
  RESPOOL_TRY(check_enum("nearest_mode", op.nearest_mode));
  RESPOOL_TRY(check_enum("keep_aspect_ratio_policy", op.keep_aspect_ratio_policy));
  RESPOOL_TRY(check_enum("convention", op.convention));
  if (op.antialias && op.mode == ResizeMode::nearest) {
    return invalid("antialias is 1, but needs a mode other than nearest");
  }
  if (op.mode == ResizeMode::cubic && !std::isfinite(op.cubic_coeff_a)) {
    return invalid("cubic_coeff_a is %g, but must be finite", op.cubic_coeff_a);
  }
  if (op.alpha.value_or(false) && library_of(op.convention) != &kPillow) {
    return invalid("alpha is true, but needs convention pillow or pillow12, not %s",
                   name(op.convention));
  }
  if (op.lanczos_radius < 2 || op.lanczos_radius > 8) {
    return invalid("lanczos_radius is %s, but must lie in [2, 8]", Text(op.lanczos_radius).c_str());
  }
  if (op.coordinate_transformation_mode != CoordinateMode::half_pixel &&
      (op.mode == ResizeMode::area || !op.box.empty())) {
    return invalid("coordinate_transformation_mode is %s, but %s needs half_pixel",
                   name(op.coordinate_transformation_mode), op.box.empty() ? "mode area" : "box");
  }
  return {};
}

Status read_axes(const Dims& given, std::int64_t rank, Dims& listed) {
  for (const std::int64_t entry : given) {
    if (entry < -rank || entry >= rank) {
      return invalid("axes is %s, but each entry must lie in [%d, %d]", Text(given).c_str(),
                     static_cast<int>(-rank), static_cast<int>(rank - 1));
    }
    const std::int64_t axis = entry < 0 ? entry + rank : entry;
    if (std::find(listed.begin(), listed.end(), axis) != listed.end()) {
      return invalid("axes is %s, but must name each axis once", Text(given).c_str());
    }
    listed.push_back(axis);
  }
  for (std::int64_t axis = 0; given.empty() && axis < rank; ++axis) listed.push_back(axis);
  return {};
}

Status read_scale(const Scale& given, Convention convention, Fraction& scale) {
  if (given.is_fraction) {
    if (given.numerator <= 0 || given.denominator <= 0) {
      return invalid("scales has %s/%s, but both terms must be positive",
                     Text(given.numerator).c_str(), Text(given.denominator).c_str());
    }
    scale = {given.numerator, given.denominator};
  } else if (!std::isfinite(given.value) || given.value <= 0) {
    return invalid("scales has %g, but each entry must be positive and finite", given.value);
  } else if (given.value > kLargestFraction) {
    return unsupported("scales has %g, but the limit for a length is 2^31 - 1", given.value);
  } else if (given.value < kSmallestFraction) {
    scale = {0, 1};
  } else {
    scale = convention == Convention::onnx ? exact_fraction(given.value)
                                           : simplest_fraction(given.value);
  }
  return {};
}

Status set_length(const char* attribute, Int128 length, ResizeAxis& axis) {
  if (length > kMostExtent) {
    return unsupported("%s makes an axis %g long, but the limit is 2^31 - 1", attribute,
                       static_cast<double>(length));
  }
  axis.out_length = static_cast<std::int64_t>(length);
  return {};
}

Status check_one_for_each_axis(const char* attribute, std::size_t count, const Resize& op,
                               const Dims& listed) {
  if (count == listed.size() || !op.axes.empty())
    return check_count(attribute, count, listed.size());
  return invalid(
      "%s has %zu entries, but needs %zu, one for each axis of the input; to resize only some, "
      "name them in axes",
      attribute, count, listed.size());
}

// The length that a library gives the axis. It multiplies in float64.
Status scale_as_library(const Library& library, const Scale& given, ResizeAxis& axis) {
  axis.factor =
      !given.is_fraction && given.float64 > 0
          ? given.float64
          : static_cast<double>(axis.scale.numerator) / static_cast<double>(axis.scale.denominator);
  const double length = library.scaled_length(static_cast<double>(axis.in_length) * axis.factor);
  return set_length("scales", static_cast<std::int64_t>(std::min(length, 0x1p62)), axis);
}

Status apply_scales(const Resize& op, const Dims& listed, ResizeAxes& axes) {
  const Library* library = library_of(op.convention);
  if (library != nullptr && library->scaled_length == nullptr) {
    return invalid("scales is given, but convention %s needs sizes", name(op.convention));
  }
  RESPOOL_TRY(check_one_for_each_axis("scales", op.scales.size(), op, listed));
  if (op.keep_aspect_ratio_policy != AspectPolicy::stretch) {
    return invalid("keep_aspect_ratio_policy is %s, but with scales it must be stretch",
                   name(op.keep_aspect_ratio_policy));
  }
  for (std::size_t i = 0; i < listed.size(); ++i) {
    ResizeAxis& axis = axes[listed[i]];
    RESPOOL_TRY(read_scale(op.scales[i], op.convention, axis.scale));
    const Int128 length = Int128{axis.in_length} * axis.scale.numerator / axis.scale.denominator;
    RESPOOL_TRY(library != nullptr ? scale_as_library(*library, op.scales[i], axis)
                                   : set_length("scales", length, axis));
  }
  return {};
}

Status keep_aspect_ratio(AspectPolicy policy, const Dims& listed, ResizeAxes& axes) {
  std::optional<Fraction> common;
  for (const std::int64_t index : listed) {
    const ResizeAxis& axis = axes[index];
    if (axis.in_length == 0) continue;
    const auto [least, greatest] = std::minmax({common.value_or(axis.scale), axis.scale});
    common = policy == AspectPolicy::not_larger ? least : greatest;
  }
  for (const std::int64_t index : listed) {
    ResizeAxis& axis = axes[index];
    axis.scale = common.value_or(Fraction{1, 1});
    const auto [top, bottom] = axis.scale;
    RESPOOL_TRY(
        set_length("sizes", (2 * Int128{axis.in_length} * top + bottom) / bottom / 2, axis));
  }
  return {};
}

Status apply_sizes(const Resize& op, const Dims& listed, ResizeAxes& axes) {
  RESPOOL_TRY(check_one_for_each_axis("sizes", op.sizes.size(), op, listed));
  RESPOOL_TRY(check_entries("sizes", op.sizes, 0));
  for (std::size_t i = 0; i < listed.size(); ++i) {
    ResizeAxis& axis = axes[listed[i]];
    axis.out_length = op.sizes[i];
    if (axis.in_length > 0) axis.scale = {axis.out_length, axis.in_length};
  }
  if (op.keep_aspect_ratio_policy == AspectPolicy::stretch) return {};
  return keep_aspect_ratio(op.keep_aspect_ratio_policy, listed, axes);
}

Status apply_output_shape(const Resize& op, std::size_t rank, ResizeAxes& axes) {
  RESPOOL_TRY(check_count("output_shape", op.output_shape.size(), rank));
  RESPOOL_TRY(check_entries("output_shape", op.output_shape, 0));
  for (std::size_t axis = 0; axis < rank; ++axis) {
    std::int64_t& length = axes[axis].out_length;
    if (op.scales.empty() && op.output_shape[axis] != length) {
      return invalid("output_shape is %s, but with sizes axis %zu must be exactly %s",
                     Text(op.output_shape).c_str(), axis, Text(length).c_str());
    }
    RESPOOL_TRY(adopt_host_length(op.output_shape, axis, length));
  }
  return {};
}

}  // namespace

Status read_resize_axes(const Resize& op, const Dims& input_shape, ResizeAxes& axes) {
  RESPOOL_TRY(check_modes(op));
  const std::size_t rank = input_shape.size();
  for (std::size_t axis = 0; axis < rank; ++axis) {
    axes[axis] = {.in_length = input_shape[axis], .out_length = input_shape[axis]};
  }
  Dims listed;
  RESPOOL_TRY(read_axes(op.axes, static_cast<std::int64_t>(rank), listed));
  for (const std::int64_t axis : listed) axes[axis].named = listed.size() < rank;
  if (op.sizes.empty() == op.scales.empty()) {
    return invalid("exactly one of sizes and scales is needed, but %s given",
                   op.sizes.empty() ? "neither was" : "both were");
  }
  RESPOOL_TRY(op.sizes.empty() ? apply_scales(op, listed, axes) : apply_sizes(op, listed, axes));
  if (!op.output_shape.empty()) RESPOOL_TRY(apply_output_shape(op, rank, axes));
  RESPOOL_TRY(read_regions(op, listed, axes));
  for (std::size_t axis = 0; axis < rank; ++axis) {
    if (axes[axis].in_length == 0 && axes[axis].out_length > 0) {
      return invalid("%s asks for length %s on axis %zu, but input shape %s is empty there",
                     op.sizes.empty() ? "output_shape" : "sizes",
                     Text(axes[axis].out_length).c_str(), axis, Text(input_shape).c_str());
    }
  }
  const Library* library = library_of(op.convention);
  return library != nullptr ? read_picture(*library, op, listed, axes) : Status{};
}

}  // namespace respool
