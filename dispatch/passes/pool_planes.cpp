// Pooling of planes by a small square window at stride 1, in one loop.
#include "kernels/params/pool_planes.hpp"

#include "dispatch/passes/walk.hpp"

namespace respool {
namespace {
namespace pool_planes {

void offer(const Job& job, const Buffer& src, Offers& offers) {
  if ((job.problem.fold != Fold::max && !job.problem.mean) || !is_walked(job, src.type)) return;
  const TwoAxes two = inner_then_outer(job, src);
  if (two.foldings == 0 || two.further.any()) return;
  const Windows& first = *job.axes[two.inner].windows;
  const Windows& walked = *job.axes[two.outer].windows;
  if (first.stride != 1 || walked.stride != 1 || first.kernel != walked.kernel || first.adaptive ||
      !can_walk(walked) || !first.none_empty()) {
    return;
  }
  const std::int64_t pixel = pixel_of(job, src, two.inner);
  if (pixel > kFarthestShift / (first.span() - 1) || !fits_row_table(job.axes[two.inner], pixel) ||
      !is_row_of_pixels(job, src, two.inner)) {
    return;
  }
  offer_same_type(job, src, job.after(src, two.foldings), fits_output_along(job, src, two.inner),
                  offers);
}

double cost(const Job& job, const Pass& pass) {
  const TwoAxes two = two_axes(job, pass);
  const auto taps = static_cast<double>(job.axes[two.outer].windows->kernel);
  // Each strip starts with nothing held.
  const double rows =
      std::min<double>(static_cast<double>(job.axes[two.outer].out_length), kBandRows);
  const double turn = taps * (load_cost(job, pass.src.type) + 0.2) + 1;
  const double row = row_along(job, pass, two.inner);
  const double lanes = lanes_of(job, DataType::float32);
  // In wide rows, several vectors share each start.
  const double start = job.axes[two.inner].out_length > 80 ? 20 : 60;
  return cost_of(
      job, pass,
      {.row = row,
       .lanes = lanes,
       .per_vector = turn + (turn * taps / 2 + start) / rows + store_cost(job, pass.dst.type),
       .per_row = job.vectors.masks ? 0 : taps / 2,
       .parts = 1});
}

Status prepare(Builder& builder) {
  const TwoAxes two = two_axes(builder.job, builder.pass);
  PoolPlanes params{builder.pooling(), builder.axes[two.inner].windows,
                    builder.axes[two.outer].windows,
                    pixel_of(builder.job, builder.pass.src, two.inner)};
  params.streams_dst = builder.streams_dst();
  if (params.mean) {
    params.scales = pack_scales(*params.first, params.pixel, params, builder.arena);
    if (params.scales == nullptr) return out_of_memory("a plan's tables");
  }
  return builder.add(loops_over_planes(builder), params);
}

}  // namespace pool_planes
}  // namespace

const PassKind kPoolPlanes{"pool planes", pool_planes::offer, pool_planes::cost, needs_of_planes,
                           pool_planes::prepare};

}  // namespace respool
