#include "tables/libraries.hpp"

#include <algorithm>
#include <utility>

#include "tables/errors.hpp"

namespace respool {
namespace {

Status check_settled(const Resize& op) {
  static constexpr Resize kDefault{};
  const std::pair<const char*, bool> attributes[] = {
      {"coordinate_transformation_mode",
       op.coordinate_transformation_mode != kDefault.coordinate_transformation_mode},
      {"nearest_mode", op.nearest_mode != kDefault.nearest_mode},
      {"antialias", op.antialias},
      {"exclude_outside", op.exclude_outside},
      {"cubic_coeff_a", op.cubic_coeff_a != kDefault.cubic_coeff_a},
      {"lanczos_radius", op.lanczos_radius != kDefault.lanczos_radius}};
  for (const auto& [attribute, given] : attributes) {
    if (!given) continue;
    return invalid("%s is given, but convention %s settles it; leave it at its default", attribute,
                   name(op.convention));
  }
  if (op.scales.empty()) return {};
  return invalid("scales is given, but convention %s needs sizes", name(op.convention));
}

// Of more than two axes, `order[changed]` is the only one that changes.
bool is_width(const Dims& order, std::size_t changed, const ResizeAxes& axes) {
  constexpr std::int64_t kMostChannels = 4;
  if (changed + 1 == order.size()) return true;
  return changed + 2 == order.size() && axes[order[changed + 1]].in_length <= kMostChannels &&
         axes[order[changed - 1]].in_length > kMostChannels;
}

std::size_t find_side(const ResizeAxes& axes, Side side) {
  return std::find_if(axes.begin(), axes.end(),
                      [&](const ResizeAxis& a) { return a.side == side; }) -
         axes.begin();
}

}  // namespace

Status read_picture(const Resize& op, const Dims& listed, ResizeAxes& axes) {
  RESPOOL_TRY(check_settled(op));
  Dims order = listed;
  std::sort(order.begin(), order.end());
  List<std::size_t> sides;
  for (std::size_t i = 0; i < order.size(); ++i) {
    ResizeAxis& axis = axes[order[i]];
    // An aspect policy only chooses the lengths, as a caller of the library would.
    if (!axis.boxed() && axis.in_length > 0) axis.scale = {axis.out_length, axis.in_length};
    if (order.size() == 2 || !axis.copied()) sides.push_back(i);
  }
  if (order.size() < 2 || sides.size() > 2) {
    return invalid(
        "convention %s resizes a height and a width, but sizes %s has %zu axes to resize",
        name(op.convention), Text(op.sizes).c_str(),
        order.size() < 2 ? order.size() : sides.size());
  }
  if (sides.empty()) return {};
  if (sides.size() == 1) {
    const std::size_t height = sides[0] - (is_width(order, sides[0], axes) ? 1 : 0);
    sides = {height, height + 1};
  }
  axes[order[sides[0]]].side = Side::height;
  axes[order[sides[1]]].side = Side::width;
  return {};
}

Rounding library_rounding(const Resize& op, DataType type, const ResizeAxes& axes) {
  if (!is_picture_library(op.convention) || type != DataType::uint8 ||
      op.mode == ResizeMode::nearest || op.mode == ResizeMode::area ||
      std::all_of(axes.begin(), axes.end(), [](const ResizeAxis& a) { return a.copied(); })) {
    return Rounding::fine;
  }
  if (op.convention == Convention::pillow) return Rounding::whole;
  const bool boxed =
      std::any_of(axes.begin(), axes.end(), [](const ResizeAxis& a) { return a.boxed(); });
  return op.mode == ResizeMode::linear && !boxed ? Rounding::truncated : Rounding::fine;
}

std::size_t first_library_fold(Convention convention, const ResizeAxes& axes) {
  const std::size_t height = find_side(axes, Side::height);
  const std::size_t width = find_side(axes, Side::width);
  const ResizeAxis& rows = axes[height];
  const bool is_tall_and_shrinks =
      rows.in_length > 100 * axes[width].in_length && rows.out_length < rows.in_length;
  return convention == Convention::pillow && is_tall_and_shrinks ? height : width;
}

}  // namespace respool
