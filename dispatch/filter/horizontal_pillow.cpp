// A long filter within rows that rounds to whole samples, with a strip of rows in the lanes.
#include "kernels/filter/horizontal_pillow.hpp"

#include "dispatch/common/patches.hpp"
#include "dispatch/common/rules.hpp"
#include "dispatch/filter/family.hpp"

namespace respool::filter {
namespace {
namespace horizontal_pillow {

// At most, since an output's first source may be the second of a pair.
std::int64_t most_pairs(const Axis& axis) { return axis.filter->pitch / 2 + 1; }

// The farthest that the first pairs of two neighbouring outputs lie apart.
std::int64_t longest_step(const Axis& axis) {
  const Filter& filter = *axis.filter;
  std::int64_t longest = 0;
  for (std::int64_t at = filter.pitch; at < axis.out_length * filter.pitch; at += filter.pitch)
    longest =
        std::max<std::int64_t>(longest, filter.sources[at] - filter.sources[at - filter.pitch]);
  return longest / 2 + 1;
}

void offer(const Job& job, const Buffer& src, Offers& offers) {
  if (job.problem.rounding != Rounding::whole || job.next(src) == nullptr) return;
  const int index = job.next(src)->axis;
  const Axis& axis = job.axes[index];
  const std::int64_t pixel = pixel_of(job, src, index);
  if (pixel > kMostPillowChannels || !is_row_of_pixels(job, src, index) ||
      !fits_row_table(axis, pixel) ||
      (src.place == Place::input && axis.in_length * pixel < kPillowLoadBytes)) {
    return;
  }
  // All the sources of the outputs that are folded together must be transposed at once.
  const std::int64_t pairs =
      most_pairs(axis) + (pillow_outputs_at_once(job.vectors) - 1) * longest_step(axis);
  if ((pairs + pairs_in_load(pixel)) * pixel * job.vectors.bytes > kTransposedBytes) return;
  offer_folded(job, job.after(src), fits_output_along(job, src, index), offers);
}

double cost(const Job& job, const Pass& pass) {
  const Axis& axis = job.axes[job.next(pass.src)->axis];
  const int rows = rows_axis(job, pass.src);
  const double lanes = lanes_of(job, DataType::int32);
  const double filled =
      rows == kNoAxis ? 1 : std::min(lanes, static_cast<double>(extent(job.axes, pass.src, rows)));
  // For each output pixel. Its channels share the loads of its weights and the loop around them.
  const auto channels = static_cast<double>(pixel_of(job, pass.src, job.next(pass.src)->axis));
  const double parts = axis.filter->fixed.low_weights != nullptr ? 2 : 1;
  const double folding = static_cast<double>(most_pairs(axis)) * parts * (0.3 + 0.5 * channels);
  const double transposing = (axis.step() * 1.2 + 2) * channels;
  const double per_vector = (folding + transposing + 2) / channels;
  return elements_in(job.axes, pass.dst) / filled * per_vector;
}

Needs needs(const Job& job, const Pass& pass) {
  const int index = job.next(pass.src)->axis;
  const std::int64_t lanes = job.vectors.bytes / bytes_of(DataType::int32);
  Needs needs = needs_rows(job, pass, lanes, lanes);
  needs.liked[index] = static_cast<double>(job.axes[index].out_length);
  if (const int rows = rows_axis(job, pass.src); rows != kNoAxis) {
    // Two tiles both compute the rows that they share, and a tile's last strip is half empty on
    // average. A tile should be so tall that this wastes only a twelfth of its work.
    const Axis& axis = job.axes[rows];
    const double wasted = static_cast<double>(2 * axis.span() + lanes) / 2 / axis.mean_step() - 1;
    if (axis.folded() && !pass.dst.folded[rows]) {
      needs.liked[rows] = 12 * wasted;
      // Cutting for many workers overrides what is only liked. It should cut the columns, whose
      // overlap costs far less.
      constexpr double kTallEnough = 56;
      needs.least[rows] = std::max(needs.least[rows], std::min(needs.liked[rows], kTallEnough));
    }
  }
  return needs;
}

Status pack_pairs(const Axis& axis, Arena& arena, HorizontalPillow& params) {
  const Filter& filter = *axis.filter;
  auto* first_pairs = arena.allocate<std::int32_t>(axis.out_length + 1);
  if (first_pairs == nullptr) return out_of_memory("a plan's tables");
  std::int32_t first = kMostExtent;
  for (std::int64_t j = axis.out_length; j-- > 0;) {
    const std::int64_t source = filter.sources[j * filter.pitch];
    first_pairs[j] = first = std::min(first, static_cast<std::int32_t>(source / 2));
    params.pairs = std::max(params.pairs, ceil_div(source + filter.counts[j], 2) - first);
  }
  first_pairs[axis.out_length] = first_pairs[axis.out_length - 1];
  auto* weights = arena.allocate<std::int16_t>(4 * params.pairs * (axis.out_length + 1));
  if (weights == nullptr) return out_of_memory("a plan's tables");
  std::fill_n(weights, 4 * params.pairs * (axis.out_length + 1), 0);
  for (std::int64_t j = 0; j < axis.out_length; ++j) {
    const std::int64_t at = j * filter.pitch;
    for (std::int64_t t = 0, tap = filter.sources[at] - std::int64_t{2} * first_pairs[j];
         t < filter.counts[j]; ++t, ++tap) {
      std::int16_t* high = weights + 4 * (j * params.pairs + tap / 2) + tap % 2;
      high[0] = filter.fixed.weights[at + t];
      if (filter.fixed.low_weights != nullptr) high[2] = filter.fixed.low_weights[at + t];
    }
  }
  params.first_pairs = first_pairs;
  params.weights = weights;
  return {};
}

Status prepare(Builder& builder) {
  const int index = builder.folding().axis;
  const Axis& axis = builder.axes[index];
  HorizontalPillow params{axis.filter->fixed, pixel_of(builder.job, builder.pass.src, index),
                          builder.src.place == Place::input ? axis.in_length : 0};
  RESPOOL_TRY(pack_pairs(axis, builder.arena, params));
  return builder.add(loops_along(builder), params);
}

}  // namespace horizontal_pillow
}  // namespace

const PassKind kHorizontalPillow{
    .name = "filter/horizontal_pillow",
    .offer = horizontal_pillow::offer,
    .has_kernel = takes_types<HorizontalPillow>,
    .cost = horizontal_pillow::cost,
    .needs = horizontal_pillow::needs,
    .prepare = horizontal_pillow::prepare,
};

}  // namespace respool::filter
