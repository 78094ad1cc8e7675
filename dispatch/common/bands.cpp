#include "dispatch/common/bands.hpp"

#include "dispatch/common/patches.hpp"

namespace respool {
namespace {

bool has_few_taps(const Axis& axis) {
  return axis.taps() <= kMostUniformTaps && (axis.windows == nullptr || axis.windows->none_empty());
}

// The window is a pair of vectors.
PatchFormat format_of(const Job& job, const Buffer& src, int axis) {
  PatchFormat format = float_patches(job, src, axis, 2);
  format.repeats = job.axes[axis].windows != nullptr;
  return format;
}

bool can_pick_from_pairs(const Job& job, const Buffer& src, int axis) {
  return has_few_taps(job.axes[axis]) && pixel_of(job, src, axis) < kNarrowestRow &&
         can_patch(job, src, axis, format_of(job, src, axis));
}

double yield_of(const Job& job, const Buffer& src, int axis) {
  return patch_yield(job.axes[axis], format_of(job, src, axis));
}

}  // namespace

bool can_band(const Job& job, const Buffer& src, const TwoAxes& two) {
  return two.foldings > 0 && two.further.none() && has_few_taps(job.axes[two.outer]) &&
         can_pick_from_pairs(job, src, two.inner);
}

void offer_banded(const Job& job, const Buffer& src, Offers& offers) {
  const Folding* folding = job.next(src);
  if (folding == nullptr || !job.has_vectors() || job.precise(src)) return;
  const auto offer_foldings = [&](int count, int columns) {
    offer_folded(job, job.after(src, count).in_scratch(DataType::float32),
                 fits_output_along(job, src, columns), offers);
  };
  const TwoAxes two = outer_then_inner(job, src);
  if (can_band(job, src, two)) {
    offer_foldings(two.foldings, two.inner);
  } else if (folding->alone() && !folding->in_lanes &&
             can_pick_from_pairs(job, src, folding->axis)) {
    offer_foldings(1, folding->axis);
  }
}

double banded_cost(const Job& job, const Pass& pass, bool is_unrolled) {
  const TwoAxes two = two_axes(job, pass);
  const Axis& columns = job.axes[two.inner];
  const bool folds_rows = two.outer != kNoAxis;
  const double row_taps = folds_rows ? static_cast<double>(job.axes[two.outer].taps()) : 1;
  const auto taps = static_cast<double>(columns.taps());
  const double load = load_cost(job, pass.src.type) + (job.vectors.masks ? 0.5 : 0) +
                      (pass.src.type == DataType::float32 ? 0 : 0.4);
  const double loop = is_unrolled ? 1.5 : 1.5 + (row_taps + taps) / 2;
  // Each Patch loads its entries again in each plane, and that cost is shared among its rows.
  const double rows = folds_rows ? static_cast<double>(job.axes[two.outer].out_length) : 32;
  return packing_cost(columns) +
         cost_of(job, pass,
                 {.row = row_along(job, pass, two.inner),
                  .lanes = yield_of(job, pass.src, two.inner),
                  .per_vector = 2 * row_taps * load + taps * job.tuning.permute_pair + loop +
                                store_cost(job, pass.dst.type),
                  .per_row = job.tuning.part / 2 + 30 / rows,
                  .parts = 0});
}

Status pack_banded(const Builder& builder, BandedFold& fold) {
  const TwoAxes two = two_axes(builder.job, builder.pass);
  if (two.outer != kNoAxis) {
    fold.filter = builder.axes[two.outer].filter;
    fold.windows = builder.axes[two.outer].windows;
  }
  fold.divides = takes_means(builder);
  fold.streams_dst = builder.streams_dst();
  const PatchFormat format = format_of(builder.job, builder.pass.src, two.inner);
  return pack_patches(builder, two.inner, format, fold.patches);
}

}  // namespace respool
