// From the attributes of a resize to each axis's lengths, scale and regions.
#include <algorithm>
#include <cmath>

#include "tests/oracle/resize_libraries.hpp"

namespace respool::oracle {
namespace {

Rational read_scale(const Scale& scale, Convention convention) {
  if (scale.is_fraction) {
    require(scale.denominator != 0, "a fraction has a denominator");
    const Rational fraction(scale.numerator, scale.denominator);
    require(0 < fraction, "a scale is positive");
    return fraction;
  }
  require(std::isfinite(scale.value) && scale.value > 0, "a scale is positive and finite");
  return convention == Convention::onnx ? Rational::exactly(scale.value)
                                        : Rational::simplest(scale.value);
}

Rational read_roi(float value) {
  require(std::isfinite(value), "a roi is finite");
  return std::abs(value) < 0x1p-32F ? 0 : Rational::simplest(value);
}

std::int64_t length(const Rational& real) {
  require(real.floor() <= kMaxExtent, "an output length is in range");
  return static_cast<std::int64_t>(real.floor());
}

void apply_scales(const Resize& op, const std::vector<ResizeAxis*>& axes) {
  require(op.scales.size() == axes.size(), "scales has an entry for each axis");
  require(op.keep_aspect_ratio_policy == AspectPolicy::stretch, "a policy needs sizes");
  for (std::size_t i = 0; i < axes.size(); ++i) {
    axes[i]->s = read_scale(op.scales[i], op.convention);
    axes[i]->m = length(axes[i]->n * axes[i]->s);
    if (!follows_library(op)) continue;
    require(!is_pillow(op), "Pillow takes sizes");
    const Scale& given = op.scales[i];
    axes[i]->factor = given.float64 > 0 ? given.float64 : axes[i]->s.to_double();
    const double product = static_cast<double>(axes[i]->n) * axes[i]->factor;
    axes[i]->m = static_cast<std::int64_t>(
        op.convention == Convention::opencv ? std::nearbyint(product) : std::floor(product));
  }
}

void apply_sizes(const Resize& op, const std::vector<ResizeAxis*>& axes) {
  require(op.sizes.size() == axes.size(), "sizes has an entry for each axis");
  const bool stretch = op.keep_aspect_ratio_policy == AspectPolicy::stretch;
  std::vector<Rational> ratios;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    require(op.sizes[i] >= 0, "a size is not negative");
    const bool stays_empty = stretch && axes[i]->n == 0;
    ratios.push_back(stays_empty ? 1 : Rational(op.sizes[i], axes[i]->n));
  }
  if (!stretch) {
    const auto [least, greatest] = std::minmax_element(ratios.begin(), ratios.end());
    const bool fit_inside = op.keep_aspect_ratio_policy == AspectPolicy::not_larger;
    ratios.assign(ratios.size(), Rational(fit_inside ? *least : *greatest));
  }
  for (std::size_t i = 0; i < axes.size(); ++i) {
    axes[i]->m = length(stretch ? op.sizes[i] : axes[i]->n * ratios[i] + Rational(1, 2));
    axes[i]->s = follows_library(op) && !stretch ? Rational(axes[i]->m, axes[i]->n) : ratios[i];
  }
}

void apply_roi(const Resize& op, const std::vector<ResizeAxis*>& axes) {
  if (op.coordinate_transformation_mode != CoordinateMode::tf_crop_and_resize) return;
  if (op.roi.empty()) return;
  require(op.roi.size() == 2 * axes.size(), "roi has two entries for each axis");
  for (std::size_t i = 0; i < axes.size(); ++i) {
    axes[i]->start = read_roi(op.roi[i]);
    axes[i]->end = read_roi(op.roi[axes.size() + i]);
  }
}

void apply_box(const Resize& op, const std::vector<ResizeAxis*>& axes) {
  if (op.box.empty()) return;
  require(op.box.size() == 2 * axes.size(), "box has two entries for each axis");
  require(!op.sizes.empty() && op.keep_aspect_ratio_policy == AspectPolicy::stretch &&
              op.coordinate_transformation_mode == CoordinateMode::half_pixel,
          "box needs plain sizes and half_pixel");
  for (std::size_t i = 0; i < axes.size(); ++i) {
    ResizeAxis& axis = *axes[i];
    const std::array given{op.box[i], op.box[axes.size() + i]};
    const Rational start = read_roi(given[0]);
    const Rational end = read_roi(given[1]);
    require(given[0] >= 0 && start < end && !(axis.n < end), "a box lies inside its axis");
    if (start == 0 && end == axis.n) continue;
    axis.box = given;
    axis.origin = start;
    axis.s = axis.m / (end - start);
  }
}

void apply_crop(const Resize& op, const std::vector<ResizeAxis*>& axes) {
  if (op.crop.empty()) return;
  require(op.crop.size() == 2 * axes.size(), "crop has two entries for each axis");
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const auto [begin, end] = axes[i]->crop = {op.crop[i], op.crop[axes.size() + i]};
    require(-kMaxExtent <= begin && begin <= end && end <= kMaxExtent,
            "a crop is in order and in range");
  }
}

Dims lengths(const std::vector<ResizeAxis>& axes) {
  Dims shape;
  for (const ResizeAxis& axis : axes) shape.push_back(axis.m);
  return shape;
}

}  // namespace

std::vector<std::size_t> named_axes(const Resize& op, std::int64_t rank) {
  std::vector<std::size_t> named;
  for (std::int64_t axis = 0; op.axes.empty() && axis < rank; ++axis) named.push_back(axis);
  for (const std::int64_t given : op.axes) {
    require(given >= -rank && given < rank, "axes are in range");
    const std::size_t axis = given < 0 ? given + rank : given;
    require(std::count(named.begin(), named.end(), axis) == 0, "axes are distinct");
    named.push_back(axis);
  }
  return named;
}

std::vector<ResizeAxis> resize_axes(const Resize& op, const Dims& input_shape) {
  if (input_shape.empty()) throw Undecided("a scalar has no axis to resize");
  require(op.sizes.empty() != op.scales.empty(), "exactly one of sizes and scales is given");
  require(op.mode != ResizeMode::nearest || !op.antialias, "nearest has no antialias");
  require(op.lanczos_radius >= 2 && op.lanczos_radius <= 8, "lanczos_radius is in range");
  require(op.mode != ResizeMode::area ||
              op.coordinate_transformation_mode == CoordinateMode::half_pixel,
          "area needs half_pixel");
  require(!op.alpha.value_or(false) || is_pillow(op), "only Pillow has alpha");
  std::vector<ResizeAxis> axes;
  for (const std::int64_t n : input_shape) axes.push_back({.n = n, .m = n});
  std::vector<ResizeAxis*> named;
  for (const std::size_t axis : named_axes(op, std::ssize(axes))) named.push_back(&axes[axis]);

  (op.sizes.empty() ? apply_scales : apply_sizes)(op, named);
  apply_roi(op, named);
  apply_box(op, named);
  const Dims shape = accept_host_shape(lengths(axes), op.output_shape, 0);
  for (std::size_t i = 0; i < axes.size(); ++i) {
    if (!op.sizes.empty() && shape[i] != axes[i].m) throw Undecided("sizes against output_shape");
    axes[i].m = axes[i].crop[1] = shape[i];
    if (axes[i].n > 0 || axes[i].m == 0) continue;
    require(count(shape) == 0, "an empty axis stays empty");
    throw Undecided("an empty axis grows, but the output is empty");
  }
  apply_crop(op, named);
  if (follows_library(op)) library_sides(op, axes);
  return axes;
}

Dims resize_shape(const Resize& op, const Dims& input_shape) {
  Dims shape;
  for (const ResizeAxis& axis : resize_axes(op, input_shape))
    shape.push_back(axis.crop[1] - axis.crop[0]);
  return shape;
}

}  // namespace respool::oracle
