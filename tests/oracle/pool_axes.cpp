#include <algorithm>

#include "tests/oracle/pool_axis.hpp"
#include "tests/oracle/rational.hpp"

namespace respool::oracle {
namespace {

std::int64_t floor_div(std::int64_t a, std::int64_t b) {
  return static_cast<std::int64_t>(Rational(a, b).floor());
}

std::int64_t ceil_div(std::int64_t a, std::int64_t b) { return -floor_div(-a, b); }

void pad_and_measure(PoolAxis& axis, AutoPad auto_pad, bool ceil_mode) {
  require(axis.span() <= kMaxExtent, "a window's span is in range");
  require(auto_pad == AutoPad::notset || axis.begin + axis.end == 0, "auto_pad excludes pads");
  const std::int64_t room = axis.n + axis.begin + axis.end - axis.span();
  if (auto_pad == AutoPad::same_upper || auto_pad == AutoPad::same_lower) {
    axis.m = ceil_div(axis.n, axis.stride);
    const std::int64_t total = std::max<std::int64_t>(0, (axis.m - 1) * axis.stride - room);
    axis.begin = auto_pad == AutoPad::same_upper ? total / 2 : total - total / 2;
    axis.end = total - axis.begin;
  } else if (auto_pad == AutoPad::notset && ceil_mode) {
    axis.m = ceil_div(room, axis.stride) + 1;
    if ((axis.m - 1) * axis.stride >= axis.n + axis.begin) --axis.m;
  } else {
    axis.m = floor_div(room, axis.stride) + 1;
  }
  require(axis.m >= 0, "an output length is not negative");
}

Dims with_lengths(const std::vector<PoolAxis>& axes, Dims shape) {
  for (std::size_t i = 0; i < axes.size(); ++i) shape[2 + i] = axes[i].m;
  return shape;
}

template <class Pool>
std::vector<PoolAxis> windowed_axes(const Pool& op, const Dims& shape) {
  const std::size_t rank = shape.size() - 2;
  require(!op.kernel_shape.empty(), "kernel_shape is given");
  const Dims kernel = entries_or_default(op.kernel_shape, rank, 1);
  const Dims strides = entries_or_default(op.strides, rank, 1);
  const Dims dilations = entries_or_default(op.dilations, rank, 1);
  const Dims pads = entries_or_default(op.pads, 2 * rank, 0);
  std::vector<PoolAxis> axes;
  for (std::size_t i = 0; i < rank; ++i) {
    axes.push_back({.n = shape[2 + i],
                    .kernel = kernel[i],
                    .stride = strides[i],
                    .dilation = dilations[i],
                    .begin = pads[i],
                    .end = pads[rank + i]});
    pad_and_measure(axes.back(), op.auto_pad, op.ceil_mode);
  }
  const Dims accepted = accept_host_shape(with_lengths(axes, shape), op.output_shape, 2);
  for (std::size_t i = 0; i < rank; ++i) axes[i].m = accepted[2 + i];
  return axes;
}

std::vector<PoolAxis> adaptive_axes(const Dims& sizes, const Dims& shape) {
  require(!sizes.empty(), "output_size is given");
  std::vector<PoolAxis> axes;
  for (const std::int64_t m : entries_or_default(sizes, shape.size() - 2, 0)) {
    axes.push_back({.n = shape[2 + axes.size()], .m = m, .adaptive = true});
  }
  return axes;
}

}  // namespace

Windows PoolAxis::windows() const {
  Windows all(m);
  for (std::int64_t j = 0; j < m; ++j) {
    const std::int64_t first = adaptive ? floor_div(j * n, m) : j * stride - begin;
    const std::int64_t stop = adaptive ? ceil_div((j + 1) * n, m) : first + span();
    for (std::int64_t i = std::max<std::int64_t>(first, 0); i < std::min(stop, n); ++i) {
      if ((i - first) % dilation == 0) all[j].push_back({i, 1});
    }
  }
  return all;
}

std::int64_t PoolAxis::padded_taps(std::int64_t j) const {
  return std::clamp<std::int64_t>(ceil_div(begin + n + end - j * stride, dilation), 0, kernel);
}

std::vector<PoolAxis> pool_axes(const Operator& op, const Dims& input_shape) {
  const auto axes_of = [&](const auto& pool) {
    if constexpr (requires { pool.dilations; }) {
      return windowed_axes(pool, input_shape);
    } else if constexpr (requires { pool.output_size; }) {
      return adaptive_axes(pool.output_size, input_shape);
    } else {
      return adaptive_axes(entries_or_default({}, input_shape.size() - 2, 1), input_shape);
    }
  };
  return std::visit(axes_of, op);
}

Dims pool_shape(const Operator& op, const Dims& input_shape) {
  const Dims shape = with_lengths(pool_axes(op, input_shape), input_shape);
  require(count(shape) == 0 || count(input_shape) > 0, "an empty axis cannot be reduced");
  return shape;
}

}  // namespace respool::oracle
