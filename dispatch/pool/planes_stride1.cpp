// Pooling of planes by a small square window at stride 1, in one loop.
#include "kernels/pool/planes_stride1.hpp"

#include "dispatch/pool/family.hpp"
#include "dispatch/pool/pooling.hpp"

namespace respool::pool {
namespace {
namespace planes_stride1 {

void offer(const Job& job, const Buffer& src, Offers& offers) {
  const TwoAxes two = inner_then_outer(job, src);
  if (two.foldings == 0 || two.further.any() || !is_mean_or_max(job, src)) return;
  const Windows& columns = *job.axes[two.inner].windows;
  const Windows& rows = *job.axes[two.outer].windows;
  const std::int64_t pixel = pixel_of(job, src, two.inner);
  if (columns.stride != 1 || rows.stride != 1 || columns.kernel != rows.kernel ||
      columns.adaptive || !can_walk(rows) || !columns.none_empty() ||
      pixel > kFarthestShift / (columns.span() - 1) ||
      !fits_row_table(job.axes[two.inner], pixel) || !is_row_of_pixels(job, src, two.inner)) {
    return;
  }
  offer_walk(job, src, two, fits_output_along(job, src, two.inner), offers);
}

double cost(const Job& job, const Pass& pass) {
  const TwoAxes two = two_axes(job, pass);
  const auto taps = static_cast<double>(job.axes[two.outer].windows->kernel);
  // Each strip starts with nothing held, and its rows share the cost of that.
  const double rows =
      std::min<double>(static_cast<double>(job.axes[two.outer].out_length), kBandRows);
  const double turn = taps * (load_cost(job, pass.src.type) + 0.2) + 1;
  // In wide rows, several vectors share each start.
  const double start = job.axes[two.inner].out_length > 80 ? 20 : 60;
  return cost_of(
      job, pass,
      {.row = row_along(job, pass, two.inner),
       .lanes = lanes_of(job, DataType::float32),
       .per_vector = turn + (turn * taps / 2 + start) / rows + store_cost(job, pass.dst.type),
       .per_row = job.vectors.masks ? 0 : taps / 2,
       .parts = 1});
}

Status prepare(Builder& builder) {
  const TwoAxes two = two_axes(builder.job, builder.pass);
  PlanesStride1 params{pooling(builder), builder.axes[two.inner].windows,
                       builder.axes[two.outer].windows,
                       pixel_of(builder.job, builder.pass.src, two.inner), builder.streams_dst()};
  RESPOOL_TRY(pack_scales(builder, *params.columns, params.pixel, params.scales));
  return add_pooling(builder, loops_over_planes(builder), params);
}

}  // namespace planes_stride1
}  // namespace

const PassKind kPlanesStride1{
    .name = "pool/planes_stride1",
    .offer = planes_stride1::offer,
    .has_kernel = takes_types_and_combine<PlanesStride1>,
    .cost = planes_stride1::cost,
    .needs = needs_of_planes,
    .prepare = planes_stride1::prepare,
};

}  // namespace respool::pool
