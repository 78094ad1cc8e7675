// Short filters on both axes of planes in one loop, for outputs that lie far apart.
#include "kernels/filter/planes_rows.hpp"

#include "dispatch/common/bands.hpp"
#include "dispatch/filter/family.hpp"

namespace respool::filter {
namespace {
namespace planes_rows {

void offer(const Job& job, const Buffer& src, Offers& offers) {
  if (!job.arithmetic.fixed_point) offer_banded(job, src, offers);
}

// Rows of only a few Patches are better served by keeping each Patch in registers, down a band.
bool suits_linear_rows(const Job& job, const Pass& pass) {
  const TwoAxes two = two_axes(job, pass);
  if (two.outer == kNoAxis || pass.src.type != DataType::float32 ||
      pass.dst.type != DataType::float32) {
    return false;
  }
  const Axis& axis = job.axes[two.inner];
  return axis.taps() == 2 && job.axes[two.outer].taps() == 2 &&
         std::min(axis.in_length, axis.out_length) * pixel_of(job, pass.src, two.inner) >=
             6 * kMostFloatLanes;
}

constexpr Variant kLinear{"linear", suits_linear_rows};
constexpr std::array kVariants{&kLinear};

Needs needs(const Job& job, const Pass& pass) {
  Needs needs = needs_of_planes(job, pass);
  if (pass.is(kLinear)) needs.multiple[two_axes(job, pass).outer] = kLinearRows;
  return needs;
}

double cost(const Job& job, const Pass& pass) {
  const std::int64_t taps = job.axes[two_axes(job, pass).inner].taps();
  const DataType type = pass.src.type;
  const bool is_usual =
      type == pass.dst.type && (type == DataType::float32 || type == DataType::uint16);
  return (pass.is(kLinear) ? 0.75 : many_rows_factor(job, pass)) *
         banded_cost(job, pass, is_usual && 2 <= taps && taps <= 4);
}

Status prepare(Builder& builder) {
  PlanesRows params{builder.conversion()};
  RESPOOL_TRY(pack_banded(builder, params.fold));
  const Loops loops = loops_over_planes(builder);
  if (builder.pass.is(kLinear)) return builder.add(loops, PlanesRowsLinear{params});
  return builder.add(loops, params);
}

}  // namespace planes_rows
}  // namespace

const PassKind kPlanesRows{
    .name = "filter/planes_rows",
    .offer = planes_rows::offer,
    .has_kernel = takes_types<PlanesRows>,
    .variants = planes_rows::kVariants,
    .cost = planes_rows::cost,
    .needs = planes_rows::needs,
    .prepare = planes_rows::prepare,
};

}  // namespace respool::filter
