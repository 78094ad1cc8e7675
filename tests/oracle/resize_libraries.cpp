#include "tests/oracle/resize_libraries.hpp"

#include <algorithm>
#include <cmath>

namespace respool::oracle {
namespace {

struct Picture {
  std::size_t height;
  std::size_t width;
};

// Nothing if the call only copies.
std::optional<Picture> find_picture(const Resize& op, const std::vector<ResizeAxis>& axes) {
  std::vector<std::size_t> named = named_axes(op, std::ssize(axes));
  std::sort(named.begin(), named.end());
  std::vector<std::size_t> changed;
  for (std::size_t i = 0; i < named.size(); ++i) {
    if (!axes[named[i]].copied()) changed.push_back(i);
  }
  require(named.size() >= 2 && changed.size() <= 2, "a library resizes two axes");
  if (changed.empty()) return std::nullopt;
  if (named.size() == 2) return Picture{named[0], named[1]};
  if (changed.size() == 2) return Picture{named[changed[0]], named[changed[1]]};
  const std::size_t only = changed[0];
  const std::size_t following = named.size() - 1 - only;
  const bool is_width = following == 0 || (following == 1 && axes[named.back()].n <= 4 &&
                                           axes[named[only - 1]].n > 4);
  return is_width ? Picture{named[only - 1], named[only]} : Picture{named[only], named[only + 1]};
}

double real(std::int64_t value) { return static_cast<double>(value); }

std::int64_t inside(double position, const ResizeAxis& axis) {
  return static_cast<std::int64_t>(std::clamp(std::floor(position), 0.0, real(axis.n - 1)));
}

std::array<float, 2> edges(const ResizeAxis& axis) {
  return axis.box.value_or(std::array{0.0F, static_cast<float>(axis.n)});
}

double pillow_filter(ResizeMode mode, double d) {
  if (mode == ResizeMode::lanczos) return lanczos(d, 3);
  if (mode == ResizeMode::linear) return std::max(1 - d, 0.0);
  if (d < 1) return (1.5 * d - 2.5) * d * d + 1;
  return d < 2 ? (((d - 5) * d + 8) * d - 4) * -0.5 : 0;
}

// In units of 2^-22.
std::vector<Tap> pillow_window(ResizeMode mode, const ResizeAxis& axis, std::int64_t j) {
  const auto [start, end] = edges(axis);
  const double scale = (end - start) / real(axis.m);
  const double stretch = std::max(scale, 1.0);
  const double reach = stretch * (mode == ResizeMode::linear  ? 1
                                  : mode == ResizeMode::cubic ? 2
                                                              : 3);
  const double centre = start + (real(j) + 0.5) * scale;
  std::vector<Tap> taps;
  double total = 0;
  for (std::int64_t i = inside(centre - reach + 0.5, axis);
       i < axis.n && real(i + 1) <= centre + reach + 0.5; ++i) {
    taps.push_back({i, pillow_filter(mode, std::abs((real(i) - centre + 0.5) * (1 / stretch)))});
    total += taps.back().weight;
  }
  for (Tap& tap : taps) {
    const double units = tap.weight / total * 0x1p22;
    tap.weight = std::trunc(units + std::copysign(0.5, units));
  }
  return taps;
}

// Both taps, in units of 2^-11.
std::array<Tap, 2> opencv_window(const ResizeAxis& axis, std::int64_t j, bool is_width) {
  const auto x = static_cast<float>((real(j) + 0.5) * (1 / (real(axis.m) / real(axis.n))) - 0.5);
  const double left = std::floor(x);
  const bool at_side = is_width && (left < 0 || left >= real(axis.n - 1));
  const float right_share = at_side ? 0 : x - std::floor(x);
  return {Tap{inside(left, axis), std::nearbyint((1 - right_share) * 2048)},
          Tap{inside(left + 1, axis), std::nearbyint(right_share * 2048)}};
}

struct Values {
  Dims shape;
  std::vector<double> list;

  // Weighs along the axis, and then divides and rounds down.
  [[nodiscard]] Values folded(std::size_t axis, const Windows& windows, double offset,
                              double divisor) const {
    Values result = *this;
    sum_along(axis, windows, result.shape, result.list);
    for (double& value : result.list) value = std::floor((value + offset) / divisor);
    return result;
  }
};

Values pillow_bytes(ResizeMode mode, const std::vector<ResizeAxis>& axes, Picture picture,
                    Values values) {
  const ResizeAxis& rows = axes[picture.height];
  std::array order{picture.width, picture.height};
  if (rows.n > 100 * axes[picture.width].n && rows.m < rows.n) std::swap(order[0], order[1]);
  for (const std::size_t index : order) {
    const ResizeAxis& axis = axes[index];
    values = values.folded(
        index, cropped_windows(axis, [&](std::int64_t j) { return pillow_window(mode, axis, j); }),
        0x1p21, 0x1p22);
    for (double& value : values.list) value = std::clamp(value, 0.0, 255.0);
  }
  return values;
}

Values opencv_bytes(const std::vector<ResizeAxis>& axes, Picture picture, const Values& values) {
  const ResizeAxis& columns = axes[picture.width];
  const Values wide = values.folded(picture.width,
                                    cropped_windows(columns,
                                                    [&](std::int64_t j) {
                                                      const std::array taps =
                                                          opencv_window(columns, j, true);
                                                      return std::vector(taps.begin(), taps.end());
                                                    }),
                                    0, 16);
  const ResizeAxis& rows = axes[picture.height];
  const auto product = [&](std::size_t tap) {
    return wide.folded(
        picture.height,
        cropped_windows(
            rows, [&](std::int64_t j) { return std::vector{opencv_window(rows, j, false)[tap]}; }),
        0, 65536);
  };
  Values result = product(0);
  const Values lower = product(1);
  for (std::size_t i = 0; i < result.list.size(); ++i) {
    result.list[i] = std::floor((result.list[i] + lower.list[i] + 2) / 4);
  }
  return result;
}

}  // namespace

void check_picture(const Resize& op, const std::vector<ResizeAxis>& axes) {
  require(op.scales.empty(), "a library takes sizes");
  require(op.coordinate_transformation_mode == CoordinateMode::half_pixel &&
              op.nearest_mode == NearestMode::round_prefer_floor && !op.antialias &&
              !op.exclude_outside && op.cubic_coeff_a == -0.75F && op.lanczos_radius == 3,
          "what a library settles is not given");
  find_picture(op, axes);
}

Resize with_library_filter(Resize op) {
  if (op.convention == Convention::opencv) op.lanczos_radius = 4;
  if (op.convention == Convention::pillow) {
    op.antialias = op.exclude_outside = true;
    op.cubic_coeff_a = -0.5F;
  }
  return op;
}

Windows library_picks(Convention convention, const ResizeAxis& axis) {
  const std::array<float, 2> box = edges(axis);
  if (convention == Convention::opencv) {
    const double scale = 1 / (real(axis.m) / (double{box[1]} - box[0]));
    double whole = 0;
    const double fraction = std::modf(double{box[0]}, &whole);
    return cropped_windows(axis, [&](std::int64_t j) {
      return std::vector<Tap>{{inside(whole + std::floor(fraction + real(j) * scale), axis), 1}};
    });
  }
  if (axis.m > 1000000) throw Undecided("a running sum is too long");
  const double scale = (box[1] - box[0]) / real(axis.m);
  std::vector<double> sums{box[0] + scale / 2};
  while (std::ssize(sums) < axis.m) sums.push_back(sums.back() + scale);
  return cropped_windows(axis, [&](std::int64_t j) {
    return std::vector<Tap>{{inside(sums[j], axis), 1}};
  });
}

std::optional<std::vector<double>> library_bytes(const Resize& op,
                                                 const std::vector<ResizeAxis>& axes,
                                                 const Tensor& input) {
  if (!follows_library(op) || input.type != DataType::uint8) return std::nullopt;
  const std::optional<Picture> picture = find_picture(op, axes);
  const bool pillow = op.convention == Convention::pillow;
  const bool boxed =
      std::any_of(axes.begin(), axes.end(), [](const ResizeAxis& a) { return a.box.has_value(); });
  const bool promised = pillow ? op.mode != ResizeMode::nearest && op.mode != ResizeMode::area
                               : op.mode == ResizeMode::linear && !boxed;
  if (!picture || !promised) return std::nullopt;
  Values values{input.shape, input.values()};
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    if (axis == picture->height || axis == picture->width) continue;
    values = values.folded(axis, resize_windows(op, axes[axis]), 0, 1);
  }
  return (pillow ? pillow_bytes(op.mode, axes, *picture, values)
                 : opencv_bytes(axes, *picture, values))
      .list;
}

}  // namespace respool::oracle
