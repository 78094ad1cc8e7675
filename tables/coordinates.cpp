#include "tables/coordinates.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tables/curves.hpp"
#include "tables/errors.hpp"

namespace respool {
namespace {

Coordinates align_corners(const ResizeAxis& axis, Convention convention) {
  const Int128 last = axis.in_length - 1;
  if (convention == Convention::frameworks) return {0, last, axis.out_length - 1};
  const auto [top, bottom] = axis.scale;
  const Int128 divisor = Int128{axis.in_length} * top - bottom;
  return divisor > 0 ? Coordinates{0, last * bottom, divisor} : Coordinates{};
}

Coordinates without_roi(const Resize& op, const ResizeAxis& axis) {
  const Int128 top = axis.scale.numerator;
  const Int128 bottom = axis.scale.denominator;
  const bool single = axis.out_length == 1;
  switch (op.coordinate_transformation_mode) {
    case CoordinateMode::half_pixel_symmetric:
      return {(axis.in_length - 1) * top - (axis.out_length - 1) * bottom, 2 * bottom, 2 * top};
    case CoordinateMode::asymmetric:
      return {0, bottom, top};
    case CoordinateMode::tf_half_pixel_for_nn:
      return {bottom, 2 * bottom, 2 * top};
    case CoordinateMode::align_corners:
      return single ? Coordinates{} : align_corners(axis, op.convention);
    case CoordinateMode::pytorch_half_pixel:
      if (single) return {};
      [[fallthrough]];
    default:
      return {bottom - top + 2 * (top / axis.origin.denominator) * axis.origin.numerator,
              2 * bottom, 2 * top};
  }
}

// Keeps outputs [begin, end) of those that the coordinates have.
void narrow(Int128 begin, Int128 end, Coordinates& c) {
  begin = std::clamp<Int128>(begin, c.begin, c.begin + c.count);
  end = std::clamp<Int128>(end, begin, c.begin + c.count);
  c.first += (begin - c.begin) * c.step;
  c.begin = static_cast<std::int64_t>(begin);
  c.count = static_cast<std::int64_t>(end - begin);
}

// Narrows the coordinates to the outputs that fall within [0, last].
void keep_inside(Int128 last, Coordinates& c) {
  const Int128 top = last * c.denominator;
  if (c.step == 0) {
    if (c.first < 0 || c.first > top) c.count = 0;
    return;
  }
  const Int128 pace = c.step > 0 ? c.step : -c.step;
  const Int128 past_entry = c.step > 0 ? c.first : top - c.first;
  narrow(c.begin - floor_div(past_entry, pace), c.begin + floor_div(top - past_entry, pace) + 1, c);
}

Status within_roi(const ResizeAxis& axis, Coordinates& coordinates) {
  // The roi over one denominator.
  const Int128 start = Int128{axis.roi_start.numerator} * axis.roi_end.denominator;
  const Int128 end = Int128{axis.roi_end.numerator} * axis.roi_start.denominator;
  const Int128 unit = Int128{axis.roi_start.denominator} * axis.roi_end.denominator;
  const double largest = (std::fabs(static_cast<double>(start)) +
                          std::fabs(static_cast<double>(end)) + static_cast<double>(unit)) *
                         static_cast<double>(axis.in_length) * static_cast<double>(axis.out_length);
  if (largest >= static_cast<double>(kCoordinateLimit)) {
    return unsupported("roi needs coordinates of more than 124 bits on an axis of length %s",
                       Text(axis.in_length).c_str());
  }
  const Int128 last = axis.in_length - 1;
  const Int128 steps = axis.out_length - 1;
  coordinates = steps == 0 ? Coordinates{last * (start + end), 0, 2 * unit}
                           : Coordinates{last * start * steps, last * (end - start), unit * steps};
  coordinates.count = axis.out_length;
  keep_inside(last, coordinates);
  return {};
}

// Planning weighs each tap of a filter, even those outside the input. Only a scale whose own length
// would be 0, with an output_shape of 1, widens a filter far beyond its input.
Status check_widening(const ResizeAxis& axis) {
  const std::int64_t most = 2 * axis.in_length + 1024;
  if (axis.scale.denominator <= Int128{axis.scale.numerator} * most) return {};
  return unsupported(
      "scales has %g, but with antialias or area an axis of length %s takes no scale below 1/%s; "
      "give sizes instead",
      static_cast<double>(axis.scale.numerator) / static_cast<double>(axis.scale.denominator),
      Text(axis.in_length).c_str(), Text(most).c_str());
}

}  // namespace

Period period_of(const Coordinates& coordinates) {
  constexpr Int128 kLimit = Int128{1} << 62;
  if (coordinates.denominator >= kLimit || coordinates.step >= kLimit ||
      -coordinates.step >= kLimit) {
    return {coordinates.count, 0};
  }
  const auto step = static_cast<std::int64_t>(coordinates.step);
  const auto denominator = static_cast<std::int64_t>(coordinates.denominator);
  const std::int64_t common = std::gcd(step, denominator);
  return {denominator / common, step / common};
}

Repeats find_repeats(const Coordinates& coordinates, std::int64_t length, std::int64_t margin) {
  if (coordinates.count < kShortestRepeatedAxis || coordinates.step <= 0 || length <= 2 * margin) {
    return {};
  }
  const Period period = period_of(coordinates);
  if (period.outputs >= coordinates.count) return {};
  Coordinates inside = coordinates;
  inside.first -= margin * inside.denominator;
  keep_inside(length - 1 - 2 * margin, inside);
  // Whole vectors suit the kernels, if they do not make a repeat too long.
  const std::int64_t aligned = std::lcm(period.outputs, std::int64_t{16});
  const std::int64_t unit = aligned <= 8 * kShortestRepeat ? aligned : period.outputs;
  const std::int64_t outputs = round_up(2 * kShortestRepeat, unit);
  if (inside.count < 3 * outputs) return {};
  return {inside.begin - coordinates.begin, outputs, outputs / period.outputs * period.inputs,
          inside.count / outputs};
}

Status map_coordinates(const Resize& op, const ResizeAxis& axis, Coordinates& coordinates) {
  if (antialiases(op)) RESPOOL_TRY(check_widening(axis));
  if (op.coordinate_transformation_mode == CoordinateMode::tf_crop_and_resize) {
    RESPOOL_TRY(within_roi(axis, coordinates));
  } else {
    coordinates = without_roi(op, axis);
    coordinates.count = axis.out_length;
  }
  narrow(axis.crop_begin, axis.crop_end, coordinates);
  return {};
}

}  // namespace respool
