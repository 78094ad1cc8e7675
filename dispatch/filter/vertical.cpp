// Interpolation across rows. Its scalar kernel takes any filter and any layout.
#include "kernels/filter/vertical.hpp"

#include "dispatch/common/rules.hpp"
#include "dispatch/filter/family.hpp"

namespace respool::filter {
namespace {
namespace vertical {

void offer(const Job& job, const Buffer& src, Offers& offers) {
  const Folding* folding = job.next(src);
  if (folding == nullptr || !job.weighs_floats()) return;
  const bool wide = loads_in_wide_lanes(job, src);
  const bool loads = job.precise(src) ? wide : job.has_vectors() && fits_float32(src.type);
  if (!loads || pixel_of(job, src, folding->axis) == 1) {
    return offer_scalar(job, job.after(src), offers);
  }
  // The kernel adds in float64 exactly if it stores float64.
  const bool adds_alike = wide == (job.output.type == DataType::float64);
  offer_folded(job, job.after(src), adds_alike && fits_output_across(job, src, folding->axis),
               offers);
}

// When an axis grows to about twice its length or more, neighbouring outputs have the same sources.
bool suits_shared_loads(const Job& job, const Pass& pass) {
  const Axis& axis = job.axes[job.next(pass.src)->axis];
  return job.tuning.loads_delay_stores && pass.src.type == DataType::float32 &&
         pass.dst.type == DataType::float32 && axis.step() < 0.6 &&
         (axis.taps() == 2 || axis.taps() == 4);
}

bool has_short_sums(const Job& job, const Pass& pass) {
  return job.axes[job.next(pass.src)->axis].filter->short_sums;
}

constexpr Variant kSharedLoads{"shared_loads", suits_shared_loads};
constexpr Variant kShortSums{.name = "short_sums", .suits = has_short_sums, .required = true};
constexpr std::array kVariants{&kShortSums, &kSharedLoads};

bool has_kernel(const Job& job, const Pass& pass, const Vectors& vectors) {
  return has_short_sums(job, pass) ? takes_types<VerticalShortSums>(job, pass, vectors)
                                   : takes_types<Vertical>(job, pass, vectors);
}

double cost(const Job& job, const Pass& pass) {
  const Folding& folding = *job.next(pass.src);
  const double taps = taps_of(job, folding);
  if (!pass.vectorized) return scalar_cost(job, pass, taps);
  const double row = row_across(job, pass, folding.axis);
  // A long filter makes two rows at once, which share their conversions.
  const double converting = load_cost(job, pass.src.type) - job.tuning.load;
  const double per_tap =
      job.tuning.load + converting / (job.axes[folding.axis].filter->uniform() ? 1 : 2);
  return cost_of(
      job, pass,
      {.row = row,
       .lanes = lanes_of(job, lane_type(job, pass.src)),
       .per_vector = taps * per_tap + store_cost(job, pass.dst.type),
       .per_row = 4 + taps + (job.precise(pass.src) ? taps * widening_cost(job, pass, row) : 0),
       .parts = taps + 8});
}

Status prepare(Builder& builder) {
  const Vertical params{builder.conversion(), builder.axes[builder.folding().axis].filter,
                        builder.streams_src(), builder.streams_dst(),
                        builder.pass.is(kSharedLoads)};
  if (builder.pass.is(kShortSums))
    return builder.add(loops_across(builder), VerticalShortSums{params});
  return builder.add(loops_across(builder), params);
}

}  // namespace vertical
}  // namespace

const PassKind kVertical{
    .name = "filter/vertical",
    .offer = vertical::offer,
    .has_kernel = vertical::has_kernel,
    .variants = vertical::kVariants,
    .cost = vertical::cost,
    .needs = needs_across,
    .prepare = vertical::prepare,
};

}  // namespace respool::filter
