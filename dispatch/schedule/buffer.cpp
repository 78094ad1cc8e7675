#include "dispatch/schedule/buffer.hpp"

#include <algorithm>

#include "tables/fraction.hpp"
#include "tables/types.hpp"

namespace respool {
namespace {

constexpr std::int64_t kLongestRun = std::int64_t{1} << 31;

// Whether a step of `outer` continues where `inner` ends.
bool follows(const Axes& axes, const Buffer& buffer, int outer, int inner) {
  if (buffer.place != Place::scratch) {
    return tensor_stride(axes[outer], buffer.place) ==
           Int128{tensor_stride(axes[inner], buffer.place)} * extent(axes, buffer, inner);
  }
  int i = axes.last();
  while (buffer.order[i] != inner) --i;
  --i;
  while (i >= 0 && extent(axes, buffer, buffer.order[i]) == 1) --i;
  return i >= 0 && buffer.order[i] == outer;
}

}  // namespace

double elements_in(const Axes& axes, const Buffer& buffer) {
  double count = 1;
  for (int axis = 0; axis < axes.rank; ++axis) {
    count *= static_cast<double>(extent(axes, buffer, axis));
  }
  return count;
}

double bytes_in(const Axes& axes, const Buffer& buffer) {
  return elements_in(axes, buffer) * static_cast<double>(bytes_of(buffer.type));
}

std::int64_t tensor_stride(const Axis& axis, Place place) {
  if (place == Place::input) return axis.in_stride;
  return place == Place::output ? axis.out_stride : axis.indices_stride;
}

int innermost(const Axes& axes, const Buffer& buffer) {
  for (int i = axes.rank - 1; i >= 0; --i) {
    if (extent(axes, buffer, buffer.order[i]) > 1) return buffer.order[i];
  }
  return kNoAxis;
}

bool lie_alike(const Axes& axes, const Buffer& a, const Buffer& b) {
  const auto long_axes = [&](const Buffer& buffer) {
    Order order{};
    std::copy_if(buffer.order.begin(), buffer.order.begin() + axes.rank, order.begin(),
                 [&](int axis) { return extent(axes, buffer, axis) > 1; });
    return order;
  };
  return long_axes(a) == long_axes(b);
}

DenseRun dense_run(const Axes& axes, const Buffer& buffer, const Order& order, int limit) {
  DenseRun run;
  for (int i = axes.rank - 1; i >= 0 && order[i] != limit; --i) {
    const std::int64_t length = extent(axes, buffer, order[i]);
    if (length == 1) continue;
    if (buffer.place != Place::scratch &&
        tensor_stride(axes[order[i]], buffer.place) != run.length * bytes_of(buffer.type)) {
      return {run.length, false};
    }
    run.length = std::min(run.length * std::min(length, kLongestRun), kLongestRun);
  }
  return run;
}

bool dense_through(const Axes& axes, const Buffer& buffer, const Order& order, int axis) {
  const auto place = std::find(order.begin(), order.end(), axis);
  return dense_run(axes, buffer, order, place == order.begin() ? kNoAxis : place[-1]).unbroken;
}

std::int64_t shared_run(const Axes& axes, const Buffer& a, const Buffer& b) {
  std::int64_t run = 1;
  int previous = kNoAxis;
  for (int i = axes.last(); i >= 0; --i) {
    const int axis = a.order[i];
    const std::int64_t length = extent(axes, a, axis);
    if (length == 1) continue;
    if (a.place != Place::scratch && tensor_stride(axes[axis], a.place) != run * bytes_of(a.type)) {
      break;
    }
    if (previous != kNoAxis && !follows(axes, b, axis, previous)) break;
    run = std::min(run * std::min(length, kLongestRun), kLongestRun);
    previous = axis;
  }
  return run;
}

}  // namespace respool
