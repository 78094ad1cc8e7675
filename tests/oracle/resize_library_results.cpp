// Each library's picks, weights and bytes, in its own float arithmetic.
#include <algorithm>
#include <cmath>
#include <map>

#include "tests/oracle/resize_libraries.hpp"

namespace respool::oracle {
namespace {

double real(std::int64_t value) { return static_cast<double>(value); }

std::array<float, 2> edges(const ResizeAxis& axis) {
  return axis.box.value_or(std::array{0.0F, static_cast<float>(axis.n)});
}

// The input that is nearest to a position in the slice that the box names.
std::int64_t in_slice(double position, const ResizeAxis& axis) {
  return static_cast<std::int64_t>(edges(axis)[0]) +
         static_cast<std::int64_t>(std::clamp(std::floor(position), 0.0, real(axis.sliced() - 1)));
}

double pillow_step(const ResizeAxis& axis) {
  return (edges(axis)[1] - edges(axis)[0]) / real(axis.m);
}

template <class Float>
Float pytorch_step(const Resize& op, const ResizeAxis& axis, bool heeds_factor = true) {
  const auto n = static_cast<Float>(axis.sliced());
  const auto m = static_cast<Float>(axis.m);
  if (op.coordinate_transformation_mode == CoordinateMode::align_corners) {
    return m > 1 ? (n - 1) / (m - 1) : 0;
  }
  return heeds_factor && axis.factor > 0 ? static_cast<Float>(1 / axis.factor) : n / m;
}

struct Shape {
  ResizeMode mode;
  double a;
  int lobes;

  [[nodiscard]] double radius() const {
    if (mode == ResizeMode::lanczos) return lobes;
    return mode == ResizeMode::area ? 0.5 : mode == ResizeMode::linear ? 1 : 2;
  }
  [[nodiscard]] double at(double x) const {
    const double d = std::abs(x);
    if (mode == ResizeMode::area) return -0.5 < x && x <= 0.5 ? 1 : 0;
    if (mode == ResizeMode::lanczos) return lanczos(d, lobes);
    if (mode == ResizeMode::linear) return std::max(1 - d, 0.0);
    if (d < 1) return ((a + 2) * d - (a + 3)) * d * d + 1;
    return d < 2 ? ((a * d - 5 * a) * d + 8 * a) * d - 4 * a : 0;
  }
};

std::vector<Tap> normalised(std::vector<Tap> taps) {
  double total = 0;
  for (const Tap& tap : taps) total += tap.weight;
  if (total == 0) throw Undecided("an output lies beyond the input");
  for (Tap& tap : taps) tap.weight /= total;
  return taps;
}

// Over the `n` inputs from `first`.
std::vector<Tap> widened(Shape shape, double centre, double step, std::int64_t first,
                         std::int64_t n) {
  const double stretch = std::max(step, 1.0);
  const double reach = shape.radius() * stretch;
  std::vector<Tap> taps;
  for (auto i =
           std::max<std::int64_t>(static_cast<std::int64_t>(std::floor(centre - reach + 0.5)), 0);
       i < n && real(i) + 1 <= centre + reach + 0.5; ++i) {
    taps.push_back({first + i, shape.at((real(i) - centre + 0.5) * (1 / stretch))});
  }
  return normalised(taps);
}

std::vector<Tap> plain(Shape shape, double whole, double share, const ResizeAxis& axis) {
  std::vector<Tap> taps;
  const auto radius = static_cast<int>(shape.radius());
  for (int k = 1 - radius; k <= radius; ++k) {
    taps.push_back({in_slice(whole + k, axis), shape.at(k - share)});
  }
  return shape.mode == ResizeMode::lanczos ? normalised(taps) : taps;
}

std::vector<Tap> merged(const std::vector<Tap>& taps) {
  std::map<std::int64_t, double> weights;
  for (const Tap& tap : taps) weights[tap.position] += tap.weight;
  std::vector<Tap> result;
  for (const auto& [position, weight] : weights) {
    if (std::abs(weight) >= 0x1p-42) result.push_back({position, weight});
  }
  return result;
}

struct Values {
  Dims shape;
  std::vector<double> list;

  // Weighs along the axis, and then maps each sum.
  template <class Map>
  [[nodiscard]] Values folded(std::size_t axis, const Windows& windows, Map map) const {
    Values result = *this;
    sum_along(axis, windows, result.shape, result.list);
    for (double& value : result.list) value = map(value);
    return result;
  }

  template <class Map>
  void map_colours(std::size_t axis, Map map) {
    const auto [outer, channels, inner] = seen_from(axis, shape);
    for (std::int64_t i = 0; i < outer * channels * inner; ++i) {
      const std::int64_t to_alpha = channels - 1 - i / inner % channels;
      if (to_alpha > 0) list[i] = map(list[i], list[i + to_alpha * inner]);
    }
  }
};

// OpenCV's two taps in units of 2^-11. At the sides of a row, one has all the weight.
std::vector<Tap> in_11_bits(std::vector<Tap> taps, bool is_width) {
  const bool at_side = is_width && taps[0].position == taps[1].position;
  const float share = at_side ? 0 : static_cast<float>(taps[1].weight);
  taps[0].weight = std::nearbyint((1 - share) * 2048);
  taps[1].weight = std::nearbyint(share * 2048);
  return taps;
}

}  // namespace

std::int64_t LibraryCall::pick(const ResizeAxis& axis, std::int64_t j) const {
  if (op_.convention == Convention::opencv)
    return in_slice(real(j) * (1 / axis.factor_or_ratio()), axis);
  if (op_.convention == Convention::pytorch) {
    const bool exact = op_.nearest_mode == NearestMode::round_prefer_ceil;
    const bool second = pytorch_takes_second_nearest();
    const bool is_simple = axis.keeps_length() || axis.m == 2 * axis.sliced();
    const double step = input_.type == DataType::float64 && !second
                            ? pytorch_step<double>(op_, axis)
                            : pytorch_step<float>(op_, axis, exact || !second || !is_simple);
    if (axis.m > 1 << 22) throw Undecided("float32 cannot count the outputs");
    if (exact && !second && input_.type != DataType::float64) {
      const auto centre = static_cast<float>((real(j) + 0.5) * step - 0.5);
      return in_slice(static_cast<float>(centre + 0.5), axis);
    }
    return in_slice(static_cast<float>((real(j) + (exact ? 0.5 : 0)) * step), axis);
  }
  const double step = pillow_step(axis);
  double source = edges(axis)[0] + (real(j) + 0.5) * step;
  if (input_.type != DataType::uint16) {
    if (j > 20000) throw Undecided("a running sum is too long");
    source = edges(axis)[0] + step / 2;
    for (std::int64_t i = 0; i < j; ++i) source += step;
  }
  return std::min(static_cast<std::int64_t>(source), axis.n - 1);
}

std::vector<Tap> LibraryCall::opencv_taps(const ResizeAxis& axis, std::int64_t j) const {
  const double factor = axis.factor_or_ratio();
  const double step = 1 / factor;
  if (opencv_averages()) {
    const double begin = real(j) * step;
    const double end = std::min(begin + step, real(axis.sliced()));
    if (end - begin < 0.01) throw Undecided("an output lies beyond the input");
    std::vector<Tap> taps;
    for (auto input = static_cast<std::int64_t>(std::floor(begin)); real(input) < end; ++input) {
      const double i = real(input);
      const double overlap = std::min(i + 1, end) - std::max(i, begin);
      if (overlap > 0.001) taps.push_back({in_slice(i, axis), overlap / (end - begin)});
    }
    return taps;
  }
  if (op_.mode == ResizeMode::area) {
    const double left = std::floor(real(j) * step);
    const float past = std::max(static_cast<float>(real(j + 1) - (left + 1) * factor), 0.0F);
    return plain({ResizeMode::linear, 0, 0}, left, past - std::floor(past), axis);
  }
  const Shape shape{op_.mode, -0.75, 4};
  const double x = (real(j) + 0.5) * step - 0.5;
  const bool fits_filter = std::all_of(sides_.begin(), sides_.end(), [&](std::size_t side) {
    return real(axes_[side].sliced()) >= 2 * shape.radius();
  });
  const bool warps = std::any_of(sides_.begin(), sides_.end(), [&](std::size_t side) {
    const ResizeAxis& each = axes_[side];
    return std::abs(real(each.m) / real(each.sliced()) / each.factor_or_ratio() - 1) > 1e-10;
  });
  if (op_.mode != ResizeMode::lanczos && opencv_has_usual_channels() && (fits_filter || warps) &&
      !opencv_blends_bytes()) {
    return plain(shape, std::floor(x), x - std::floor(x), axis);
  }
  const auto narrow = static_cast<float>(x);
  return plain(shape, std::floor(narrow), narrow - std::floor(narrow), axis);
}

std::vector<Tap> LibraryCall::taps(const ResizeAxis& axis, std::int64_t j) const {
  if (op_.convention == Convention::opencv) return opencv_taps(axis, j);
  if (is_pillow(op_)) {
    const double step = pillow_step(axis);
    return widened({op_.mode, -0.5, 3}, edges(axis)[0] + (real(j) + 0.5) * step, step, 0, axis.n);
  }
  const auto step = pytorch_step<double>(op_, axis);
  if (op_.antialias) {
    return widened({op_.mode, -0.5, 3}, step * (real(j) + 0.5), step, in_slice(0, axis),
                   axis.sliced());
  }
  const bool aligned = op_.coordinate_transformation_mode == CoordinateMode::align_corners;
  double x = aligned ? step * real(j) : step * (real(j) + 0.5) - 0.5;
  if (op_.mode == ResizeMode::linear && x < 0) x = 0;
  const double left = std::min<double>(std::floor(static_cast<float>(x)), real(axis.sliced() - 1));
  return plain({op_.mode, -0.75, 0}, left, std::clamp(x - left, 0.0, 1.0), axis);
}

Windows LibraryCall::windows(std::size_t index) const {
  const ResizeAxis& axis = axes_[index];
  return cropped_windows(axis, [&](std::int64_t j) -> std::vector<Tap> {
    if (!is_resampled(index)) return {{in_slice(real(j), axis), 1}};
    if (op_.mode == ResizeMode::nearest) return {{pick(axis, j), 1}};
    return merged(taps(axis, j));
  });
}

std::vector<std::size_t> LibraryCall::order_of_folds() const {
  std::vector<std::size_t> order(sides_.rbegin(), sides_.rend());
  if (!is_pillow(op_) || order.size() < 2) return order;
  const ResizeAxis& width = axes_[order[0]];
  const ResizeAxis& height = axes_[order[1]];
  const bool height_first = op_.convention == Convention::pillow12
                                ? height.n > 100 * width.n
                                : height.n - height.m > 2 * (width.n - width.m);
  if (height_first && height.m < height.n) std::swap(order[0], order[1]);
  return order;
}

int LibraryCall::bits_of_weights(const ResizeAxis& axis) const {
  if (is_pillow(op_)) return 22;
  if (axis.m > 1000000) throw Undecided("an axis is too long to search");
  double largest = 0;
  for (std::int64_t j = 0; j < axis.m; ++j) {
    std::map<std::int64_t, double> so_far;
    for (const Tap& tap : taps(axis, j))
      largest = std::max(largest, so_far[tap.position] += tap.weight);
  }
  int bits = 22;
  while (std::floor(std::ldexp(largest, bits) + 0.5) > 32767) --bits;
  return bits;
}

std::optional<std::vector<double>> LibraryCall::values(const Tensor& input) const {
  const bool clips = is_pillow(op_) && input.type == DataType::uint16;
  const bool in_bytes =
      input.type == DataType::uint8 &&
      (op_.convention != Convention::opencv || opencv_blends_bytes() || opencv_rounds_to_even());
  if (op_.mode == ResizeMode::nearest || !resamples() || !(clips || in_bytes)) return std::nullopt;
  const auto same = [](double value) { return value; };
  Values values{input.shape, input.values()};
  const std::size_t channels = channel_axis().value_or(0);
  if (premultiplies()) {
    values.map_colours(channels,
                       [](double c, double alpha) { return std::round(c * alpha / 255); });
  }
  for (const std::size_t index : order_of_folds()) {
    const ResizeAxis& axis = axes_[index];
    if (opencv_blends_bytes()) {
      const bool is_width = index == sides_.back();
      const auto some_taps = [&](int first, int count) {
        return cropped_windows(axis, [&](std::int64_t j) {
          const std::vector<Tap> both = in_11_bits(taps(axis, j), is_width);
          return std::vector(both.begin() + first, both.begin() + first + count);
        });
      };
      if (is_width) {
        values = values.folded(index, some_taps(0, 2), [](double v) { return std::floor(v / 16); });
        continue;
      }
      const auto high_half = [](double v) { return std::floor(v / 65536); };
      const Values lower = values.folded(index, some_taps(1, 1), high_half);
      values = values.folded(index, some_taps(0, 1), high_half);
      for (std::size_t i = 0; i < values.list.size(); ++i) {
        values.list[i] = std::floor((values.list[i] + lower.list[i] + 2) / 4);
      }
    } else if (clips || opencv_rounds_to_even() || !is_resampled(index)) {
      values = values.folded(index, windows(index),
                             [](double v) { return std::clamp(v, 0.0, 65535.0); });
    } else {
      const double one = std::ldexp(1, bits_of_weights(axis));
      Windows whole = windows(index);
      for (std::vector<Tap>& window : whole) {
        for (Tap& tap : window) tap.weight = std::round(tap.weight * one);
      }
      values = values.folded(index, whole, [&](double v) {
        return std::clamp(std::floor(v / one + 0.5), 0.0, 255.0);
      });
    }
  }
  if (opencv_rounds_to_even()) {
    for (double& value : values.list) value = std::nearbyint(value);
  }
  if (premultiplies()) {
    values.map_colours(channels, [](double c, double alpha) {
      return alpha == 0 ? c : std::min(std::floor(255 * c / alpha), 255.0);
    });
  }
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    if (!is_side(axis)) values = values.folded(axis, windows(axis), same);
  }
  return values.list;
}

}  // namespace respool::oracle
