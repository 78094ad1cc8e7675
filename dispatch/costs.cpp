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

StepFormat step_format(const KernelSet& kernels, const Axis& axis, std::int64_t pixel_bytes) {
  constexpr std::int64_t kBlock = 16;
  const std::int64_t width = kernels.vector_bytes;
  if (pixel_bytes % 4 != 0) return {width, kernels.byte_window, 1};
  if (width != 2 * kBlock) return {width, width};
  // AVX2 is quick only within blocks. One block feeds a whole vector if its sources repeat enough.
  if (axis.step() < 0.63 && pixel_bytes <= kBlock) return {width, kBlock};
  return axis.filter != nullptr ? StepFormat{kBlock, kBlock} : StepFormat{width, width};
}

bool along_pays(const Job& job, const Axis& axis, std::int64_t pixel, std::int64_t rows) {
  if (!axis.filter->uniform() || !packable(axis, pixel)) return false;
  if (rows < kNarrowestRow) return true;
  // Cycles for a vector of outputs. A permute yields only the outputs whose sources it spans.
  const StepFormat format = step_format(job.kernels, axis, pixel * bytes_of(DataType::float32));
  const auto lanes = static_cast<double>(format.vector_bytes) / sizeof(float);
  const auto window = static_cast<double>(format.window_bytes) / sizeof(float);
  const auto taps = static_cast<double>(axis.taps());
  const auto width = static_cast<double>(pixel);
  const double pixels = std::max(window / width - 1, 0.0) / axis.step() + 0.7;
  const double yield = std::min({std::max(pixels, 1.0) * std::min(width, window), lanes,
                                 static_cast<double>(axis.out_length) * width});
  const double permuted = (1.3 * taps + 1) * lanes / yield;
  const double transposed = 2.2 * axis.step() + 0.7 * taps + 5;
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
  const std::int64_t window = step_format(job.kernels, axis, bytes).window_bytes;
  // Otherwise pixels are moved one by one, which a shuffle must beat by yielding several.
  const double pixels_per_window = static_cast<double>(window) / static_cast<double>(bytes);
  return packable(axis, bytes) && axis.in_length * bytes >= window &&
         pixels_per_window >= 2 * std::max(axis.step(), 1.0);
}

bool pairs_pay(const Job& job) {
  const int last = job.axes.rank - 1;
  const int count = job.fold_count;
  // With positions the innermost axis is folded first, else last, after one pass over the others.
  const bool ordered =
      job.problem.with_indices
          ? count == 2 && job.folds[0] == last && job.in_type == DataType::float32
          : count <= 3 && count == job.fused_count + 1 && job.folds[count - 1] == last;
  if (!ordered) return false;
  const auto in_twos = [&](int axis) {
    const Windows* windows = job.axes[axis].windows;
    return windows != nullptr && windows->kernel == 2 && windows->all_full();
  };
  const Axis& row = job.axes[last];
  return std::all_of(job.folds.begin(), job.folds.begin() + count, in_twos) &&
         row.windows->stride == 2 && row.windows->dilation == 1 &&
         row.out_length >= kNarrowestRow && row.in_stride == bytes_of(job.in_type) &&
         row.out_stride == bytes_of(job.out_type);
}

bool sliding_pays(const Axis& axis) {
  const Windows& windows = *axis.windows;
  return !windows.adaptive && windows.dilation == 1 && overlap(axis) >= 7 &&
         windows.at(0).count > 0 && windows.at(axis.out_length - 1).count > 0;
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
  constexpr double kLargestPlane = 1400;
  const Axis& row = axes[last];
  const bool wasteful = row.picks != nullptr
                            ? std::min(row.in_length, row.out_length) * bytes_of(job.in_type) < 16
                            : row.out_length < 12 || (row.windows != nullptr && overlap(row) >= 5);
  return wasteful && plane <= kLargestPlane ? planes : kNoAxis;
}

}  // namespace respool
