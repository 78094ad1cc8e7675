// Max, average and Lp over each axis's windows.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>

#include "tests/oracle/pool_axis.hpp"

namespace respool::oracle {
namespace {

// The attributes that do not shape the windows, whichever operator carries them.
struct Reduction {
  bool is_max = false;
  std::int64_t storage_order = 0;
  bool count_include_pad = false;
  std::optional<double> p{};
  std::optional<Quantization> quantization{};
};

template <class Pool>
Reduction reduction_of(const Pool& op) {
  Reduction r;
  if constexpr (requires { op.storage_order; }) r.storage_order = op.storage_order;
  if constexpr (requires { op.count_include_pad; }) r.count_include_pad = op.count_include_pad;
  if constexpr (requires { op.p; }) r.p = op.p;
  if constexpr (requires { op.quantization; }) r.quantization = op.quantization;
  r.is_max = !r.p && !requires { op.quantization; };
  return r;
}

// Whether the element at a later position displaces the best so far.
bool displaces(const std::vector<double>& x, std::int64_t later, std::int64_t best) {
  if (later < 0 || best < 0) return later >= 0;
  return !std::isnan(x[best]) && (std::isnan(x[later]) || x[later] > x[best]);
}

// Taking the axes from last to first leaves the first maximum in row-major order.
std::vector<std::int64_t> argmax(const std::vector<PoolAxis>& axes, Dims shape,
                                 const std::vector<double>& x) {
  std::vector<std::int64_t> best(x.size());
  std::iota(best.begin(), best.end(), 0);
  for (std::size_t axis = shape.size() - 1; axis >= 2; --axis) {
    const auto [outer, length, inner] = seen_from(axis, shape);
    const Windows windows = axes[axis - 2].windows();
    shape[axis] = std::ssize(windows);
    std::vector<std::int64_t> next(count(shape), -1);
    for (std::int64_t row = 0; row < outer * shape[axis]; ++row) {
      for (const Tap& tap : windows[row % shape[axis]]) {
        const std::int64_t* from = &best[(row / shape[axis] * length + tap.position) * inner];
        std::int64_t* to = &next[row * inner];
        for (std::int64_t i = 0; i < inner; ++i) {
          if (displaces(x, from[i], to[i])) to[i] = from[i];
        }
      }
    }
    best = std::move(next);
  }
  return best;
}

std::int64_t column_major(std::int64_t index, const Dims& shape) {
  std::int64_t within = 0;
  for (std::size_t axis = shape.size() - 1; axis >= 2; --axis) {
    within = within * shape[axis] + index % shape[axis];
    index /= shape[axis];
  }
  return index * seen_from(1, shape).inner + within;
}

// float64 cannot tell all 64-bit integers apart, so each is replaced by its rank.
template <class Integer>
std::vector<double> ranks(const Tensor& input) {
  std::vector<Integer> x(input.size());
  for (std::int64_t i = 0; i < std::ssize(x); ++i) std::memcpy(&x[i], input.at(i), sizeof(Integer));
  std::vector<Integer> sorted = x;
  std::sort(sorted.begin(), sorted.end());
  std::vector<double> places;
  places.reserve(x.size());
  for (const Integer value : x) {
    places.push_back(static_cast<double>(std::lower_bound(sorted.begin(), sorted.end(), value) -
                                         sorted.begin()));
  }
  return places;
}

void take_max(const Reduction& r, const std::vector<PoolAxis>& axes, const Tensor& input,
              Answer& result) {
  require(r.storage_order == 0 || r.storage_order == 1, "storage_order is 0 or 1");
  const std::vector<double> x = input.values();
  const double nothing = round_to(input.type, -std::numeric_limits<double>::infinity());
  const bool is_long = input.type == DataType::int64 || input.type == DataType::uint64;
  const auto ranked = input.type == DataType::int64 ? ranks<std::int64_t> : ranks<std::uint64_t>;
  result.indices = argmax(axes, input.shape, is_long ? ranked(input) : x);
  if (is_long)
    result.bits = Tensor(input.type, result.shape, std::vector(result.indices.size(), nothing));
  for (std::int64_t& index : result.indices) {
    if (result.bits && index >= 0) {
      std::memcpy(result.bits->at(std::ssize(result.values)), input.at(index), input.width);
    }
    result.values.push_back(index < 0 ? nothing : x[index]);
    if (index >= 0 && r.storage_order == 1) index = column_major(index, input.shape);
  }
}

std::vector<double> sums(const std::vector<PoolAxis>& axes, Dims shape, std::vector<double> x) {
  for (std::size_t i = 0; i < axes.size(); ++i) sum_along(2 + i, axes[i].windows(), shape, x);
  return x;
}

// The divisors of one plane.
std::vector<double> divisors(const std::vector<PoolAxis>& axes, bool count_include_pad) {
  std::vector<double> products{1};
  for (const PoolAxis& axis : axes) {
    const Windows windows = axis.windows();
    std::vector<double> longer;
    for (const double product : products) {
      for (std::int64_t j = 0; j < axis.m; ++j) {
        const std::int64_t taps = count_include_pad ? axis.padded_taps(j) : std::ssize(windows[j]);
        longer.push_back(product * static_cast<double>(taps));
      }
    }
    products = std::move(longer);
  }
  return products;
}

double requantize(const Quantization& q, double centred_sum, double divisor) {
  if (divisor == 0) return q.y_zero_point;
  const auto multiplier = static_cast<float>(q.x_scale / (q.y_scale * divisor));
  if (!std::isfinite(multiplier)) throw Undecided("the multiplier leaves float32");
  const float product = static_cast<float>(centred_sum) * multiplier;
  return std::nearbyint(static_cast<double>(product)) + q.y_zero_point;
}

std::vector<double> averages(const Reduction& r, const std::vector<PoolAxis>& axes,
                             const Tensor& input) {
  std::vector<double> x = input.values();
  if (r.quantization) {
    require(size_of(input.type) == 1, "quantization is for 8-bit types");
    for (double& value : x) value -= r.quantization->x_zero_point;
  }
  std::vector<double> y = sums(axes, input.shape, std::move(x));
  const std::vector<double> plane = divisors(axes, r.count_include_pad);
  for (std::size_t i = 0; i < y.size(); ++i) {
    const double divisor = plane[i % plane.size()];
    y[i] =
        r.quantization ? requantize(*r.quantization, y[i], divisor) : y[i] / std::max(divisor, 1.0);
  }
  return y;
}

// The logarithm of a norm, from those of its elements. It is minus infinity for zero.
long double log_norm(double p, const std::vector<long double>& logs) {
  long double top = -std::numeric_limits<long double>::infinity();
  for (const long double each : logs) {
    if (std::isnan(each)) return each;
    top = std::max(top, each);
  }
  if (std::isinf(top)) return top;
  long double sum = 0;
  for (const long double each : logs) sum += std::exp(p * static_cast<double>(each - top));
  return top + std::log(sum) / p;
}

// A norm over several axes is a norm of norms. No logarithm on the way leaves the range.
std::vector<double> norms_by_logarithms(double p, const std::vector<PoolAxis>& axes, Dims shape,
                                        const std::vector<double>& x) {
  std::vector<long double> logs(x.begin(), x.end());
  for (long double& each : logs) each = std::log(std::abs(each));
  std::vector<long double> under;
  for (std::size_t axis = 2; axis < shape.size(); ++axis) {
    const auto [outer, length, inner] = seen_from(axis, shape);
    const Windows windows = axes[axis - 2].windows();
    shape[axis] = std::ssize(windows);
    std::vector<long double> next(count(shape));
    for (std::int64_t i = 0; i < std::ssize(next); ++i) {
      const std::int64_t row = i / inner;
      under.clear();
      for (const Tap& tap : windows[row % shape[axis]]) {
        under.push_back(logs[(row / shape[axis] * length + tap.position) * inner + i % inner]);
      }
      next[i] = log_norm(p, under);
    }
    logs = std::move(next);
  }
  std::vector<double> y;
  y.reserve(logs.size());
  for (const long double each : logs) y.push_back(static_cast<double>(std::exp(each)));
  return y;
}

std::vector<double> norms(double p, const std::vector<PoolAxis>& axes, const Tensor& input) {
  require(p > 0 && is_float(input.type), "Lp takes floats and a positive p");
  std::vector<double> x = input.values();
  // The plain formula is much quicker, where float64 holds its powers and its root loses little.
  for (double& value : x) {
    const bool ordinary = value != 0 && std::isfinite(value);
    value = std::pow(std::abs(value), p);
    if (p < 0.5 || (ordinary && (value < 0x1p-900 || value > 0x1p900))) {
      return norms_by_logarithms(p, axes, input.shape, input.values());
    }
  }
  std::vector<double> y = sums(axes, input.shape, std::move(x));
  for (double& value : y) value = std::pow(value, 1 / p);
  return y;
}

}  // namespace

Answer pool(const Operator& op, const Tensor& input) {
  const Reduction r = std::visit([](const auto& as) { return reduction_of(as); }, op);
  require(input.type <= (r.is_max ? DataType::boolean : DataType::int16),
          "the operator has the type");
  const std::vector<PoolAxis> axes = pool_axes(op, input.shape);
  Answer result{.shape = pool_shape(op, input.shape)};
  if (r.is_max) {
    take_max(r, axes, input, result);
    return result;
  }
  result.values = r.p ? norms(*r.p, axes, input) : averages(r, axes, input);
  if (r.p) {
    // Nothing cancels in a norm, so each is accurate however large the others are.
    result.relative_slack = relative_error(input.type);
    result.slack = 2 * std::numeric_limits<double>::denorm_min();
  } else if (is_float(input.type)) {
    result.slack =
        relative_error(input.type) * std::max(magnitude(input.values()), magnitude(result.values));
  }
  return result;
}

}  // namespace respool::oracle
