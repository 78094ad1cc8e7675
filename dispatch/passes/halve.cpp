// The pooling in most networks' stems, 3x3 at stride 2, over planes.
#include "kernels/params/halve.hpp"

#include "dispatch/passes/walk.hpp"

namespace respool {
namespace {
namespace halve {

void offer(const Job& job, const Buffer& src, Offers& offers) {
  if ((job.problem.fold != Fold::max && !job.problem.mean) || !is_walked(job, src.type)) return;
  const TwoAxes two = outer_then_inner(job, src);
  if (two.foldings == 0 || two.further.any()) return;
  const Windows& rows = *job.axes[two.outer].windows;
  const Windows& columns = *job.axes[two.inner].windows;
  if (!can_walk(columns) || columns.kernel != kHalvedTaps || columns.stride != 2 ||
      columns.pad_begin > 1 || rows.most_taps() > kHalvedTaps || !rows.none_empty() ||
      pixel_of(job, src, two.inner) != 1 || !fits_row_table(job.axes[two.inner], 1) ||
      !is_row_of_pixels(job, src, two.inner)) {
    return;
  }
  offer_same_type(job, src, job.after(src, two.foldings), fits_output_along(job, src, two.inner),
                  offers);
}

double cost(const Job& job, const Pass& pass) {
  const TwoAxes two = two_axes(job, pass);
  const double row = row_along(job, pass, two.inner);
  const double lanes = lanes_of(job, DataType::float32);
  // Short rows of float32 have a kernel with no loop. With masks, Shrink suits other lone vectors.
  const bool is_unrolled = pass.src.type == DataType::float32 && row <= 2 * lanes;
  const double ends = is_unrolled ? 0 : job.vectors.masks && row <= lanes ? 7 : 1;
  return cost_of(job, pass,
                 {.row = row,
                  .lanes = lanes,
                  .per_vector = 2 * kHalvedTaps * load_cost(job, pass.src.type) + 1 +
                                store_cost(job, pass.dst.type),
                  .per_row = ends + (is_unrolled ? 25 : 50) /
                                        static_cast<double>(job.axes[two.outer].out_length),
                  .parts = 0});
}

Needs needs(const Job& job, const Pass& pass) {
  Needs needs;
  needs.whole(job.axes, two_axes(job, pass).inner);
  return needs;
}

Status prepare(Builder& builder) {
  const TwoAxes two = two_axes(builder.job, builder.pass);
  Halve params{builder.pooling(), builder.axes[two.outer].windows, builder.axes[two.inner].windows};
  if (params.mean) {
    params.scales = pack_scales(*params.columns, 1, params, builder.arena);
    if (params.scales == nullptr) return out_of_memory("a plan's tables");
  }
  builder.list_runs(two.outer);
  return builder.add(loops_over_planes(builder), params);
}

}  // namespace halve
}  // namespace

const PassKind kHalve{"halve", halve::offer, halve::cost, halve::needs, halve::prepare};

}  // namespace respool
