#include "tables/regions.hpp"

#include <cmath>
#include <numeric>

#include "tables/checks.hpp"
#include "tables/problem.hpp"

namespace respool {
namespace {

Status read_edge(const char* attribute, float value, Fraction& fraction) {
  constexpr float kSmallest = 0x1p-32F;
  if (!std::isfinite(value)) {
    return invalid("%s has %g, but each entry must be finite", attribute, value);
  }
  if (std::fabs(value) > kLargestFraction) {
    return unsupported("%s has %g, but the limit for an entry is 2^62", attribute, value);
  }
  fraction = std::fabs(value) < kSmallest ? Fraction{0, 1} : simplest_fraction(value);
  return {};
}

Status apply_roi(const List<float>& roi, const Dims& listed, ResizeAxes& axes) {
  RESPOOL_TRY(check_count("roi", roi.size(), 2 * listed.size()));
  for (std::size_t i = 0; i < listed.size(); ++i) {
    RESPOOL_TRY(read_edge("roi", roi[i], axes[listed[i]].roi_start));
    RESPOOL_TRY(read_edge("roi", roi[listed.size() + i], axes[listed[i]].roi_end));
  }
  return {};
}

Status set_box(float given_start, float given_end, ResizeAxis& axis) {
  Fraction start;
  Fraction end;
  RESPOOL_TRY(read_edge("box", given_start, start));
  RESPOOL_TRY(read_edge("box", given_end, end));
  const Fraction length{axis.in_length, 1};
  if (given_start < 0 || !(start < end) || length < end) {
    return invalid("box runs from %.9g to %.9g on an axis, but needs 0 <= start < end <= %s",
                   given_start, given_end, Text(axis.in_length).c_str());
  }
  if (start.numerator == 0 && end == length) return {};
  const Int128 unit =
      Int128{start.denominator} / std::gcd(start.denominator, end.denominator) * end.denominator;
  const Int128 top = unit * axis.out_length;
  const Int128 bottom =
      unit / end.denominator * end.numerator - unit / start.denominator * start.numerator;
  if (std::max(top, bottom) > Int128{1} << 62) {
    return unsupported("box from %.9g to %.9g makes a scale of more than the limit of 62 bits",
                       given_start, given_end);
  }
  axis.scale = {static_cast<std::int64_t>(top), static_cast<std::int64_t>(bottom)};
  axis.box_start = given_start;
  axis.box_end = given_end;
  axis.origin = start;
  return {};
}

Status apply_box(const Resize& op, const Dims& listed, ResizeAxes& axes) {
  if (op.sizes.empty()) return invalid("box is given with scales, but needs sizes");
  if (op.keep_aspect_ratio_policy != AspectPolicy::stretch) {
    return invalid("keep_aspect_ratio_policy is %s, but with box it must be stretch",
                   name(op.keep_aspect_ratio_policy));
  }
  RESPOOL_TRY(check_count("box", op.box.size(), 2 * listed.size()));
  for (std::size_t i = 0; i < listed.size(); ++i) {
    RESPOOL_TRY(set_box(op.box[i], op.box[listed.size() + i], axes[listed[i]]));
  }
  return {};
}

Status apply_crop(const Dims& crop, const Dims& listed, ResizeAxes& axes) {
  RESPOOL_TRY(check_count("crop", crop.size(), 2 * listed.size()));
  RESPOOL_TRY(check_entries("crop", crop, -kMostExtent));
  for (std::size_t i = 0; i < listed.size(); ++i) {
    ResizeAxis& axis = axes[listed[i]];
    axis.crop_begin = crop[i];
    axis.crop_end = crop[listed.size() + i];
    if (axis.crop_end < axis.crop_begin) {
      return invalid(
          "crop is %s, but lists all starts and then all ends, and no end may come "
          "before its start",
          Text(crop).c_str());
    }
    if (axis.crop_end - axis.crop_begin > kMostExtent) {
      return unsupported("crop is %s, but the limit for a length is 2^31 - 1", Text(crop).c_str());
    }
  }
  return {};
}

}  // namespace

Status read_regions(const Resize& op, const Dims& listed, ResizeAxes& axes) {
  if (op.coordinate_transformation_mode == CoordinateMode::tf_crop_and_resize && !op.roi.empty()) {
    RESPOOL_TRY(apply_roi(op.roi, listed, axes));
  }
  if (!op.box.empty()) RESPOOL_TRY(apply_box(op, listed, axes));
  for (ResizeAxis& axis : axes) axis.crop_end = axis.out_length;
  return op.crop.empty() ? Status{} : apply_crop(op.crop, listed, axes);
}

}  // namespace respool
