#include "dispatch/stage.hpp"

#include <cstdlib>
#include <numeric>

#include "dispatch/sort.hpp"
#include "tables/types.hpp"

namespace respool {
namespace {

constexpr std::int64_t kLongestRun = std::int64_t{1} << 31;

}  // namespace

Stage input_stage(DataType type) {
  Stage stage{.place = Place::input, .type = type};
  std::iota(stage.order.begin(), stage.order.end(), 0);
  return stage;
}

Stage output_stage(const Axes& axes, DataType type) {
  Stage stage = input_stage(type);
  stage.place = Place::output;
  stage.folded.set();
  sort_falling(stage.order.data(), axes.rank,
               [&](int axis) { return std::abs(axes[axis].out_stride); });
  return stage;
}

double stage_bytes(const Axes& axes, const Stage& stage) {
  auto bytes = static_cast<double>(bytes_of(stage.type));
  for (int axis = 0; axis < axes.rank; ++axis) {
    bytes *= static_cast<double>(extent(axes, stage, axis));
  }
  return bytes;
}

std::ptrdiff_t tensor_stride(const Axis& axis, Place place) {
  if (place == Place::input) return axis.in_stride;
  return place == Place::output ? axis.out_stride : axis.indices_stride;
}

int innermost(const Axes& axes, const Stage& stage) {
  for (int i = axes.rank - 1; i >= 0; --i) {
    if (extent(axes, stage, stage.order[i]) > 1) return stage.order[i];
  }
  return kNoAxis;
}

DenseRun dense_run(const Axes& axes, const Stage& stage, const Order& order, int limit) {
  DenseRun run;
  for (int i = axes.rank - 1; i >= 0 && order[i] != limit; --i) {
    const std::int64_t length = extent(axes, stage, order[i]);
    if (length == 1) continue;
    if (stage.place != Place::scratch &&
        tensor_stride(axes[order[i]], stage.place) != run.length * bytes_of(stage.type)) {
      return {run.length, false};
    }
    run.length = std::min(run.length * std::min(length, kLongestRun), kLongestRun);
  }
  return run;
}

bool dense_through(const Axes& axes, const Stage& stage, const Order& order, int axis) {
  const auto* place = std::find(order.begin(), order.end(), axis);
  return dense_run(axes, stage, order, place == order.begin() ? kNoAxis : place[-1]).unbroken;
}

}  // namespace respool
