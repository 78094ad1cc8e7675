#include "tables/libraries.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <utility>

#include "tables/errors.hpp"

namespace respool {
namespace {

Status check_settled(const Resize& op) {
  static constexpr Resize kDefault{};
  // PyTorch lets its caller choose these three.
  const bool settles_all = op.convention != Convention::pytorch;
  const std::pair<const char*, bool> attributes[] = {
      {"coordinate_transformation_mode",
       settles_all && op.coordinate_transformation_mode != kDefault.coordinate_transformation_mode},
      {"nearest_mode", settles_all && op.nearest_mode != kDefault.nearest_mode},
      {"antialias", settles_all && op.antialias},
      {"exclude_outside", op.exclude_outside},
      {"cubic_coeff_a", op.cubic_coeff_a != kDefault.cubic_coeff_a},
      {"lanczos_radius", op.lanczos_radius != kDefault.lanczos_radius}};
  for (const auto& [attribute, given] : attributes) {
    if (!given) continue;
    return invalid(
        "%s is given, but convention %s settles it; leave it at its default, or drop the "
        "convention for respool's own filter",
        attribute, name(op.convention));
  }
  return {};
}

Status check_slice(const Resize& op) {
  const auto is_whole = [](float edge) { return edge == std::floor(edge); };
  if (std::all_of(op.box.begin(), op.box.end(), is_whole)) return {};
  return refuse_for_library(op, "takes a box only as a slice, of whole pixels");
}

// The listed axes that the library resizes, in logical order: all of them if `axes` leaves the
// others out, and otherwise those that change.
Dims find_sides(const Resize& op, Dims listed, const ResizeAxes& axes) {
  std::sort(listed.begin(), listed.end());
  const std::size_t most = op.convention == Convention::pytorch && !op.axes.empty() ? 3 : 2;
  if (listed.size() <= most) return listed;
  Dims sides;
  for (const std::int64_t axis : listed) {
    if (!axes[axis].copied()) sides.push_back(axis);
  }
  return sides;
}

}  // namespace

std::optional<std::size_t> Picture::find(Side side) const {
  for (std::size_t axis = 0; axis < input.shape.size(); ++axis) {
    if (axes[axis].side == side) return axis;
  }
  return std::nullopt;
}

std::optional<std::size_t> Picture::interleaved_axis() const {
  for (std::size_t axis = input.shape.size(); axis-- > 0;) {
    if (std::abs(input.strides[axis]) != 1) continue;
    return axes[axis].side == Side::none ? std::optional(axis) : std::nullopt;
  }
  return std::nullopt;
}

List<std::size_t> Picture::channel_axes() const {
  List<std::size_t> candidates;
  if (const auto interleaved = interleaved_axis()) candidates.push_back(*interleaved);
  const auto rank = static_cast<std::int64_t>(input.shape.size());
  for (const std::int64_t given : op.channel_axis ? Dims{*op.channel_axis} : Dims{-1, 1}) {
    const std::int64_t axis = given < 0 ? given + rank : given;
    if (axis >= 0 && axis < rank && axes[axis].side == Side::none) candidates.push_back(axis);
  }
  return candidates;
}

std::int64_t Picture::channels() const {
  const List<std::size_t> candidates = channel_axes();
  return candidates.empty() ? 1 : input.shape[candidates[0]];
}

bool Picture::only_copies() const {
  return std::all_of(axes.begin(), axes.end(), [](const ResizeAxis& a) { return a.copied(); });
}

const Library* library_of(Convention convention) {
  switch (convention) {
    case Convention::pillow:
    case Convention::pillow12:
      return &kPillow;
    case Convention::opencv:
      return &kOpencv;
    case Convention::pytorch:
      return &kPytorch;
    case Convention::frameworks:
    case Convention::onnx:
      break;
  }
  return nullptr;
}

Status read_picture(const Library& library, const Resize& op, const Dims& listed,
                    ResizeAxes& axes) {
  RESPOOL_TRY(check_settled(op));
  if (!library.takes_box) RESPOOL_TRY(check_slice(op));
  for (const std::int64_t index : listed) {
    ResizeAxis& axis = axes[index];
    // An aspect policy only chooses the lengths, as a caller of the library would.
    if (op.scales.empty() && !axis.boxed() && axis.in_length > 0) {
      axis.scale = {axis.out_length, axis.in_length};
    }
  }
  if (listed.size() < 2 && op.convention != Convention::pytorch) {
    return refuse_for_library(op, "resizes a height and a width, but the call has only one axis");
  }
  const Dims sides = find_sides(op, listed, axes);
  RESPOOL_TRY(library.check(op, sides.size()));
  for (std::size_t i = 0; i < sides.size(); ++i) {
    constexpr Side kFromLast[] = {Side::width, Side::height, Side::depth};
    axes[sides[i]].side = kFromLast[sides.size() - 1 - i];
  }
  return {};
}

Status refuse_for_library(const Resize& op, const char* difference, const char* subject) {
  return invalid("convention %s %s%s; drop the convention for respool's own filter",
                 name(op.convention), difference, subject);
}

}  // namespace respool
