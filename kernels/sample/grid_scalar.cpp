// Both halves of a GridSample. The order of the operations on a coordinate is part of the
// semantics.
#include "kernels/common/scalar_loops.hpp"
#include "kernels/sample/blend.hpp"

namespace respool::sample::scalar {
namespace {

template <class Work>
Work pad(Work x, PaddingMode mode, const GridScale<Work>& scale) {
  if (mode == PaddingMode::zeros) return x;
  if (mode == PaddingMode::reflection) {
    const Work distance = std::fabs(x - scale.low);
    const Work rest = distance - std::floor(distance / scale.period) * scale.period;
    x = std::min(rest, scale.period - rest) + scale.low;
  }
  return std::clamp<Work>(x, 0, scale.last);
}

template <class Work>
struct AxisWindow {
  Work start = 0;
  std::array<Work, 4> weights{};
};

template <class Work>
AxisWindow<Work> window_at(Work coordinate, const GridSample& op, const GridScale<Work>& scale) {
  constexpr auto kFar = static_cast<Work>(kFarthestCoordinate);
  Work x = (coordinate + 1) * scale.half_span;
  x = std::clamp((std::isnan(x) ? 0 : x) + scale.low, -kFar, kFar);
  if (op.mode != GridMode::cubic) x = pad(x, op.padding_mode, scale);
  const Work whole = op.mode == GridMode::nearest ? std::nearbyint(x) : std::floor(x);
  const Work t = x - whole;
  const Work s = 1 - t;
  std::array<Work, 4> positions{whole, whole + 1};
  std::array<Work, 4> weights{op.mode == GridMode::nearest ? 1 : s, t};
  if (op.mode == GridMode::cubic) {
    const auto inner = [](Work u) { return u * ((Work{1.5} - Work{1.25} * u) * u + Work{0.75}); };
    const Work outer = Work{-0.75} * t * s;
    weights = {outer * s, inner(s), inner(t), outer * t};
    for (int j = 0; j < 4; ++j) {
      positions[j] = pad(whole + static_cast<Work>(j - 1), op.padding_mode, scale);
    }
  }
  const int taps = taps_of(op.mode);
  const Work lowest = *std::min_element(positions.begin(), positions.begin() + taps);
  AxisWindow<Work> window{std::clamp<Work>(lowest, 0, scale.last_start)};
  for (int j = 0; j < taps; ++j) {
    const auto i = static_cast<int>(positions[j] - window.start);
    if (0 <= i && i < taps) window.weights[i] += weights[j];
  }
  return window;
}

template <class Work>
void list_point(const Neighbours& params, const std::byte* point, std::int64_t entry) {
  const std::int64_t capacity = params.table.capacity;
  Work* weights = static_cast<Work*>(params.table.weights) + entry;
  weights[0] = 1;
  std::int64_t offset = 0;
  std::int64_t taps = 1;
  for (int a = 0; a < params.rank; ++a) {
    const GridAxis& axis = params.axes[a];
    const Work coordinate =
        point == nullptr ? 0 : load<Work>(params.grid_type, point + a * params.axis_stride);
    const auto window = window_at<Work>(coordinate, params.op, {axis, params.op.align_corners});
    offset += static_cast<std::int64_t>(window.start) * axis.stride;
    for (std::int64_t tap = taps * axis.window; tap-- > 0;) {
      weights[tap * capacity] = weights[tap % taps * capacity] * window.weights[tap / taps];
    }
    taps *= axis.window;
  }
  params.table.offsets[entry] = offset;
}

template <class Work>
void list_neighbours(const Block& block, const Neighbours& params) {
  const std::int64_t length = PointTable::row_length(block.columns.count);
  for (std::int64_t y = 0; y < block.rows.count; ++y) {
    const std::byte* row = block.src + y * block.rows.src_stride;
    for (std::int64_t x = 0; x < length; ++x) {
      const bool spare = x >= block.columns.count;
      list_point<Work>(params, spare ? nullptr : row + x * block.columns.src_stride,
                       y * length + x);
    }
  }
}

template <class Work>
Work blend_point(const Blend& params, const std::byte* plane, std::int64_t entry) {
  const std::byte* first = plane + params.table.offsets[entry] * bytes_of(params.type);
  const Work* weights = static_cast<const Work*>(params.table.weights);
  Work sum = 0;
  for (const std::int64_t tap : params.taps) {
    const Work weight = weights[entry];
    if (weight != 0) sum = add_product(sum, load<Work>(params.type, first + tap), weight);
    entry += params.table.capacity;
  }
  return sum;
}

template <class Work>
void blend(const Block& block, const Blend& params) {
  const std::int64_t length = PointTable::row_length(block.columns.count);
  for (std::int64_t y = 0; y < block.rows.count; ++y) {
    for (std::int64_t c = 0; c < block.planes.count; ++c) {
      const std::byte* src = block.src + y * block.rows.src_stride + c * block.planes.src_stride;
      std::byte* dst = block.dst + y * block.rows.dst_stride + c * block.planes.dst_stride;
      for (std::int64_t x = 0; x < block.columns.count; ++x) {
        store(params.type, dst + x * block.columns.dst_stride,
              blend_point<Work>(params, src, y * length + x));
      }
    }
  }
}

}  // namespace

Kernel<Neighbours> find(const Neighbours& params) {
  return params.precise ? list_neighbours<double> : list_neighbours<float>;
}

Kernel<Blend> find(const Blend& params) {
  return params.type == DataType::float64 ? blend<double> : blend<float>;
}

}  // namespace respool::sample::scalar
