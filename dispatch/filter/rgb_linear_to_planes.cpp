// Fused preprocessing by a linear filter in one loop, from a picture's bytes to planes.
#include "kernels/filter/rgb_linear_to_planes.hpp"

#include "dispatch/common/factors.hpp"
#include "dispatch/common/two_axes.hpp"
#include "dispatch/filter/family.hpp"

namespace respool::filter {
namespace {
namespace rgb_linear_to_planes {

void offer(const Job& job, const Buffer& src, Offers& offers) {
  if (src.place != Place::input || !is_rgb_linear_to_planes(job.problem, src.type, job.axes))
    return;
  const Axis& channels = job.axes[job.axes.last()];
  const Axis& columns = job.axes[job.axes.last() - 1];
  if (inner_then_outer(job, src).foldings == job.arithmetic.count &&
      fits_row_table(columns, channels.out_length) &&
      columns.out_stride == bytes_of(job.output.type) &&
      (channels.is_channel || !job.problem.channel_axis)) {
    offers.add(job.output);
  }
}

double cost(const Job& job, const Pass& pass) {
  const double lanes = lanes_of(job, DataType::float32);
  return cost_of(job, pass,
                 {.row = static_cast<double>(job.axes[job.axes.last() - 1].out_length),
                  .lanes = lanes,
                  .per_vector = 0.4 * lanes + 5 + store_cost(job, pass.dst.type),
                  .per_row = 4});
}

Needs needs(const Job& job, const Pass& pass) {
  return whole_pixels(job, pass.src, job.axes.last() - 1);
}

Status pack_pairs(const Axis& axis, Arena& arena, RgbLinearToPlanes& params) {
  const Filter& filter = *axis.filter;
  const std::int64_t length = axis.out_length + kMostFloatLanes;
  auto* offsets = arena.allocate<std::int32_t>(length);
  auto* places = arena.allocate<std::uint64_t>(length);
  auto* weights = arena.allocate<float>(2 * length);
  if (!offsets || !places || !weights) return out_of_memory("a plan's tables");
  for (std::int64_t j = 0; j < length; ++j) {
    const std::int64_t entry = std::min(j, axis.out_length - 1) * filter.pitch;
    const auto byte_of = [&](int t) { return filter.sources[entry + t] * params.channels; };
    offsets[j] = static_cast<std::int32_t>(
        std::min(byte_of(0), axis.in_length * params.channels - kPairBytes));
    places[j] = 0;
    for (int t = 0; t < 2; ++t) {
      const std::uint64_t four = 0x03020100 + 0x01010101 * (byte_of(t) - offsets[j]);
      places[j] |= (four & 0x07070707) << 32 * t;
      weights[t * length + j] = filter.weights[entry + t];
    }
  }
  params.offsets = offsets;
  params.places = places;
  params.weights = {weights, weights + length};
  return {};
}

Status prepare(Builder& builder) {
  const Axis& channels = builder.axes[builder.axes.last()];
  const TwoAxes two = two_axes(builder.job, builder.pass);
  RgbLinearToPlanes params{builder.conversion(), channels.out_length, channels.out_stride,
                           builder.axes[two.outer].filter};
  RESPOOL_TRY(pack_factors(builder.job, builder.arena, params.factors));
  RESPOOL_TRY(pack_pairs(builder.axes[two.inner], builder.arena, params));
  return builder.add(loops_over_rows(builder), params);
}

}  // namespace rgb_linear_to_planes
}  // namespace

const PassKind kRgbLinearToPlanes{
    .name = "filter/rgb_linear_to_planes",
    .offer = rgb_linear_to_planes::offer,
    .has_kernel = takes_types<RgbLinearToPlanes>,
    .cost = rgb_linear_to_planes::cost,
    .needs = rgb_linear_to_planes::needs,
    .prepare = rgb_linear_to_planes::prepare,
};

}  // namespace respool::filter
