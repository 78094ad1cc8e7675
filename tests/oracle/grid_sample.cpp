// Each point by itself. Only coordinates have the input's precision.
#include <algorithm>
#include <cmath>
#include <map>

#include "tests/oracle/families.hpp"

namespace respool::oracle {
namespace {

// Keys' cubic with a = -3/4, in factors, so that it is zero only at whole distances.
double cubic(double distance) {
  const double d = std::abs(distance);
  return d <= 1 ? (d - 1) * (1.25 * d * d - d - 1) : -0.75 * (d - 1) * (d - 2) * (d - 2);
}

template <class Real>
struct Line {
  GridSample op;
  std::int64_t length;

  [[nodiscard]] Real first_edge() const { return op.align_corners ? 0 : -0.5; }
  [[nodiscard]] Real span() const {
    return static_cast<Real>(op.align_corners ? length - 1 : length);
  }

  [[nodiscard]] Real padded(Real x) const {
    if (op.padding_mode == PaddingMode::zeros) return x;
    if (op.padding_mode == PaddingMode::reflection && span() > 0) {
      const Real folded = std::fmod(std::abs(x - first_edge()), 2 * span());
      x = (folded <= span() ? folded : 2 * span() - folded) + first_edge();
    }
    return std::max<Real>(std::min(x, static_cast<Real>(length - 1)), 0);
  }

  // A position that several taps share is read once.
  [[nodiscard]] std::vector<Tap> taps(double coordinate) const {
    const Real given = std::isnan(coordinate) ? -1 : static_cast<Real>(coordinate);
    Real x = span() == 0 ? 0 : (given + 1) * (span() / 2) + first_edge();
    x = std::max<Real>(std::min<Real>(x, kFarthest), -kFarthest);
    std::map<std::int64_t, double> weights;
    if (op.mode == GridMode::cubic) {
      const Real fraction = x - std::floor(x);
      for (const int step : {-1, 0, 1, 2}) {
        weights[std::llround(padded(std::floor(x) + static_cast<Real>(step)))] +=
            cubic(static_cast<double>(fraction) - step);
      }
    } else if (x = padded(x); op.mode == GridMode::nearest) {
      weights[std::llround(std::nearbyint(x))] = 1;
    } else {
      const Real fraction = x - std::floor(x);
      weights[std::llround(std::floor(x))] = 1.0 - fraction;
      weights[std::llround(std::floor(x)) + 1] = fraction;
    }
    std::vector<Tap> inside;
    for (const auto& [position, weight] : weights) {
      if (weight != 0 && position >= 0 && position < length) inside.push_back({position, weight});
    }
    return inside;
  }
};

// Positions count over a whole plane.
std::vector<Tap> taps_of_point(const GridSample& op, const Tensor& input, const Tensor& grid,
                               std::int64_t point) {
  const std::int64_t spatial = std::ssize(input.shape) - 2;
  std::vector<Tap> taps{{0, 1}};
  for (std::int64_t axis = 0; axis < spatial; ++axis) {
    const std::int64_t length = input.shape[2 + axis];
    const double coordinate = grid.get((point + 1) * spatial - 1 - axis);
    std::vector<Tap> more;
    for (const Tap& inner : input.type == DataType::float64
                                ? Line<double>{op, length}.taps(coordinate)
                                : Line<float>{op, length}.taps(coordinate)) {
      for (const Tap& outer : taps) {
        more.push_back({outer.position * length + inner.position, outer.weight * inner.weight});
      }
    }
    taps = more;
  }
  return taps;
}

}  // namespace

Dims grid_sample_shape(const Dims& input_shape, const Dims& grid_shape) {
  const std::int64_t rank = std::ssize(input_shape);
  require(rank == 4 || rank == 5, "GridSample has two or three spatial axes");
  require(std::ssize(grid_shape) == rank && grid_shape[0] == input_shape[0] &&
              grid_shape[rank - 1] == rank - 2,
          "the grid has a coordinate for each axis, for each image");
  Dims shape{input_shape[0], input_shape[1]};
  for (std::int64_t axis = 1; axis < rank - 1; ++axis) shape.push_back(grid_shape[axis]);
  return shape;
}

Answer grid_sample(const GridSample& op, const Tensor& input, const Tensor& grid) {
  Answer answer{.shape = grid_sample_shape(input.shape, grid.shape)};
  answer.values.resize(count(answer.shape));
  const std::vector<double> values = input.values();
  const auto [images, channels, points] = seen_from(1, answer.shape);
  const std::int64_t plane = seen_from(1, input.shape).inner;
  for (std::int64_t point = 0; point < images * points; ++point) {
    const std::int64_t first_plane = point / points * channels;
    for (const Tap& tap : taps_of_point(op, input, grid, point)) {
      for (std::int64_t c = first_plane; c < first_plane + channels; ++c) {
        answer.values[c * points + point % points] += tap.weight * values[c * plane + tap.position];
      }
    }
  }
  answer.slack = relative_error(input.type) * magnitude(values);
  return answer;
}

}  // namespace respool::oracle
