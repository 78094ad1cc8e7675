// Interpolation within rows by split weights, which turns strips of rows into lanes as it goes.
#include "kernels/params/turn_bytes.hpp"

#include "dispatch/passes/common.hpp"

namespace respool {
namespace {
namespace turn_bytes {

// At most, since an output's first source may be the second of a pair.
std::int64_t most_pairs(const Axis& axis) { return axis.filter->pitch / 2 + 1; }

// The axis whose steps fill the lanes, or kNoAxis.
int rows_of(const Job& job, const Buffer& src) {
  const auto place = std::find(src.order.begin(), src.order.end(), job.next(src)->axis);
  return place == src.order.begin() ? kNoAxis : place[-1];
}

void offer(const Job& job, const Buffer& src, Offers& offers) {
  if (job.problem.rounding != Rounding::whole || job.next(src) == nullptr || !job.has_vectors()) {
    return;
  }
  const int index = job.next(src)->axis;
  const Axis& axis = job.axes[index];
  const std::int64_t pixel = pixel_of(job, src, index);
  if (pixel > kMostTurnedChannels || !is_row_of_pixels(job, src, index) ||
      !fits_row_table(axis, pixel) ||
      (src.place == Place::input && axis.in_length * pixel < kTurnedLoad)) {
    return;
  }
  // One stretch holds all the sources of an output.
  if ((most_pairs(axis) + turned_pairs(pixel)) * pixel * job.vectors.bytes > kTurnedBytes) return;
  offer_folded(job, job.after(src), fits_output_along(job, src, index), offers);
}

double cost(const Job& job, const Pass& pass) {
  const Axis& axis = job.axes[job.next(pass.src)->axis];
  const int rows = rows_of(job, pass.src);
  const double lanes = lanes_of(job, DataType::int32);
  const double filled =
      rows == kNoAxis ? 1 : std::min(lanes, static_cast<double>(extent(job.axes, pass.src, rows)));
  const double per_vector = static_cast<double>(most_pairs(axis)) * 1.5 + axis.step() * 1.5 + 3;
  return elements_in(job.axes, pass.dst) / filled * per_vector;
}

Needs needs(const Job& job, const Pass& pass) {
  const int index = job.next(pass.src)->axis;
  Needs needs = whole_pixels(job, pass.src, index);
  needs.liked[index] = static_cast<double>(job.axes[index].out_length);
  if (const int rows = rows_of(job, pass.src); rows != kNoAxis) {
    const std::int64_t lanes = job.vectors.bytes / bytes_of(DataType::int32);
    needs.in(job.axes, pass.dst, rows, lanes, lanes);
    // Rows that two tiles share, and a last strip that is not full, are most of the waste.
    const Axis& axis = job.axes[rows];
    const double wasted = static_cast<double>(2 * axis.span() + lanes) / 2 / axis.mean_step() - 1;
    if (axis.folded() && !pass.dst.folded[rows]) needs.liked[rows] = 12 * wasted;
  }
  return needs;
}

Status pack_pairs(const Axis& axis, Arena& arena, TurnBytes& params) {
  const Filter& filter = *axis.filter;
  auto* first_pairs = arena.allocate<std::int32_t>(axis.out_length);
  if (first_pairs == nullptr) return out_of_memory("a plan's tables");
  std::int32_t first = kMostExtent;
  for (std::int64_t j = axis.out_length; j-- > 0;) {
    const std::int64_t source = filter.sources[j * filter.pitch];
    first_pairs[j] = first = std::min(first, static_cast<std::int32_t>(source / 2));
    params.pairs = std::max(params.pairs, ceil_div(source + filter.counts[j], 2) - first);
  }
  auto* weights = arena.allocate<std::int16_t>(4 * params.pairs * axis.out_length);
  if (weights == nullptr) return out_of_memory("a plan's tables");
  std::fill_n(weights, 4 * params.pairs * axis.out_length, 0);
  for (std::int64_t j = 0; j < axis.out_length; ++j) {
    const std::int64_t at = j * filter.pitch;
    for (std::int64_t t = 0, tap = filter.sources[at] - std::int64_t{2} * first_pairs[j];
         t < filter.counts[j]; ++t, ++tap) {
      std::int16_t* high = weights + 4 * (j * params.pairs + tap / 2) + tap % 2;
      high[0] = filter.fixed.weights[at + t];
      high[2] = filter.fixed.low_weights[at + t];
    }
  }
  params.first_pairs = first_pairs;
  params.weights = weights;
  return {};
}

Status prepare(Builder& builder) {
  const int index = builder.folding().axis;
  const Axis& axis = builder.axes[index];
  TurnBytes params{axis.filter->fixed, pixel_of(builder.job, builder.pass.src, index),
                   builder.src.place == Place::input ? axis.in_length : 0};
  RESPOOL_TRY(pack_pairs(axis, builder.arena, params));
  return builder.add(loops_along(builder), params);
}

}  // namespace turn_bytes
}  // namespace

const PassKind kTurnBytes{"turn bytes", turn_bytes::offer, turn_bytes::cost, turn_bytes::needs,
                          turn_bytes::prepare};

}  // namespace respool
