#include "dispatch/costs.hpp"

#include <algorithm>

#include "tables/types.hpp"

namespace respool {
namespace {

// Past this many elements in a row, a table with an entry for each is not worth its memory.
constexpr std::int64_t kLongestPackedRow = std::int64_t{1} << 20;

bool packable(const Axis& axis, std::int64_t pixel) {
  return axis.out_length * pixel <= kLongestPackedRow &&
         axis.in_length * pixel <= 32 * kLongestPackedRow;
}

double overlap(const Axis& axis) { return static_cast<double>(axis.taps()) / axis.step(); }

}  // namespace

bool along_pays(const Job& job, const Axis& axis, std::int64_t pixel, std::int64_t rows) {
  if (!axis.filter->uniform() || !packable(axis, pixel)) return false;
  if (rows < kNarrowestRow) return true;
  // Cycles for a vector of outputs. A permute yields only the outputs whose sources it spans.
  const auto lanes = static_cast<double>(job.kernels.vector_bytes) / sizeof(float);
  const auto taps = static_cast<double>(axis.taps());
  const auto width = static_cast<double>(pixel);
  const double yield = std::clamp((lanes - width) / axis.step() + width / 2, 1.0, lanes);
  const double permuted =
      (1.1 * taps + 1) * lanes / std::min(yield, static_cast<double>(axis.out_length) * width);
  const double transposed = 2 * axis.step() + 0.6 * taps + 3.5;
  return permuted < transposed;
}

bool stepped_pays(const Job& /*job*/, const Axis& axis, std::int64_t pixel, std::int64_t rows) {
  const Windows& windows = *axis.windows;
  if (windows.adaptive || windows.stride > (pixel == 1 ? 2 : 1) || windows.kernel > kSumBlock ||
      windows.span() > 4 * kSumBlock || !packable(axis, pixel)) {
    return false;
  }
  return rows < kNarrowestRow || (axis.out_length * pixel >= kNarrowestRow && windows.kernel <= 16);
}

bool shuffle_pays(const Job& job, const Axis& axis, std::int64_t pixel) {
  const std::int64_t bytes = pixel * bytes_of(job.in_type);
  const std::int64_t window =
      shuffle_lane_bytes(bytes) == 1 ? job.kernels.byte_window : job.kernels.vector_bytes;
  // Otherwise pixels are moved one by one, which a shuffle must beat by yielding several.
  const double pixels_per_window = static_cast<double>(window) / static_cast<double>(bytes);
  return packable(axis, bytes) && axis.in_length * bytes >= window &&
         pixels_per_window >= 2 * std::max(axis.step(), 1.0);
}

bool sliding_pays(const Axis& axis) {
  const Windows& windows = *axis.windows;
  return windows.dilation == 1 && overlap(axis) >= 7 && windows.at(0).count > 0 &&
         windows.at(axis.out_length - 1).count > 0;
}

bool nan_search_pays(const Job& job) {
  if (job.problem.fold != Fold::max || job.problem.with_indices ||
      job.in_type != DataType::float32) {
    return false;
  }
  return std::any_of(job.folds.begin(), job.folds.begin() + job.fold_count,
                     [&](int axis) { return overlap(job.axes[axis]) > 2; });
}

int planes_to_put_in_lanes(const Job& job) {
  const Axes& axes = job.axes;
  const int last = axes.rank - 1;
  if (!axes[last].folded() || is_reduced(job, last)) return kNoAxis;
  double plane = 1;
  int planes = last;
  for (; planes >= 0 && axes[planes].folded(); --planes) {
    plane *= static_cast<double>(std::max(axes[planes].in_length, axes[planes].out_length));
  }
  if (planes < 0 || axes[planes].out_length < kNarrowestRow) return kNoAxis;
  if (job.problem.with_indices) return planes;
  // Short rows waste lanes and loop overhead, and small planes transpose within the cache.
  return axes[last].out_length < 12 && plane <= 1024 ? planes : kNoAxis;
}

}  // namespace respool
