// Small windows at any stride on both axes of planes, in one loop.
#include "kernels/pool/planes_any_stride.hpp"

#include "dispatch/common/bands.hpp"
#include "dispatch/pool/family.hpp"
#include "dispatch/pool/pooling.hpp"

namespace respool::pool {
namespace {
namespace planes_any_stride {

void offer(const Job& job, const Buffer& src, Offers& offers) {
  if (!job.problem.with_indices) offer_banded(job, src, offers);
  if (!is_16_bit_integer(src.type) || !is_mean_or_max(job, src)) return;
  if (const TwoAxes two = outer_then_inner(job, src); can_band(job, src, two)) {
    offer_walk(job, src, two, fits_output_along(job, src, two.inner), offers);
  }
}

double cost(const Job& job, const Pass& pass) {
  const std::int64_t taps = job.axes[two_axes(job, pass).inner].taps();
  return banded_cost(
      job, pass, pass.src.type == pass.dst.type && !job.problem.power && 3 <= taps && taps <= 5);
}

Status prepare(Builder& builder) {
  PlanesAnyStride params{pooling(builder)};
  RESPOOL_TRY(pack_banded(builder, params.fold));
  return add_pooling(builder, loops_over_planes(builder), params);
}

}  // namespace planes_any_stride
}  // namespace

const PassKind kPlanesAnyStride{
    .name = "pool/planes_any_stride",
    .offer = planes_any_stride::offer,
    .has_kernel = takes_types_and_combine<PlanesAnyStride>,
    .cost = planes_any_stride::cost,
    .needs = needs_of_planes,
    .prepare = planes_any_stride::prepare,
};

}  // namespace respool::pool
