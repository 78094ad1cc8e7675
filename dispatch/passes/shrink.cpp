// Short filters and small windows within rows, at any step, with the fold across rows before them
// in the same loop.
#include "kernels/params/shrink.hpp"

#include "dispatch/passes/patches.hpp"
#include "dispatch/passes/walk.hpp"

namespace respool {
namespace {
namespace shrink {

bool has_few_taps(const Axis& axis) {
  return axis.taps() <= kMostUniformTaps && (axis.windows == nullptr || axis.windows->none_empty());
}

bool can_pick_from_pairs(const Job& job, const Buffer& src, int axis) {
  return has_few_taps(job.axes[axis]) && can_patch(job, src, axis, PatchLoads::adjacent);
}

void offer_foldings(const Job& job, const Buffer& src, int count, int axis, Offers& offers) {
  const DataType type = job.output.type;
  const bool has_type = converts_one_side_or_none(src.type, type) && is_walked(job, type);
  offer_folded(job, job.after(src, count).in_scratch(DataType::float32),
               has_type && fits_output_along(job, src, axis), offers);
}

void offer(const Job& job, const Buffer& src, Offers& offers) {
  const Folding* folding = job.next(src);
  if (folding == nullptr || job.problem.fold == Fold::pick || job.problem.with_indices ||
      job.arithmetic.fixed_point || !job.computes_in_vectors(src)) {
    return;
  }
  const bool loads_bytes = job.vectors.narrow_floats && job.problem.fold != Fold::max;
  if (is_8_bit_integer(src.type) ? !loads_bytes : !is_walked(job, src.type)) return;
  const TwoAxes two = outer_then_inner(job, src);
  if (two.foldings > 0 && two.further.none() && has_few_taps(job.axes[two.outer]) &&
      can_pick_from_pairs(job, src, two.inner)) {
    offer_foldings(job, src, two.foldings, two.inner, offers);
  } else if (folding->alone() && !folding->in_lanes &&
             can_pick_from_pairs(job, src, folding->axis)) {
    offer_foldings(job, src, 1, folding->axis, offers);
  }
}

// Rows of a few Patches are better served by keeping each Patch in registers, down a band.
bool goes_in_order(const Job& job, const Pass& pass) {
  const TwoAxes two = two_axes(job, pass);
  if (!job.weighs_floats() || two.outer == kNoAxis || pass.src.type != DataType::float32 ||
      pass.dst.type != DataType::float32) {
    return false;
  }
  const Axis& axis = job.axes[two.inner];
  return axis.taps() == 2 && job.axes[two.outer].taps() == 2 &&
         std::min(axis.in_length, axis.out_length) * pixel_of(job, pass.src, two.inner) >=
             6 * kMostFloatLanes;
}

Needs needs(const Job& job, const Pass& pass) {
  Needs needs = needs_of_planes(job, pass);
  if (goes_in_order(job, pass)) needs.multiple[two_axes(job, pass).outer] = kLinearRows;
  return needs;
}

double cost(const Job& job, const Pass& pass) {
  const TwoAxes two = two_axes(job, pass);
  const Axis& axis = job.axes[two.inner];
  const double across = two.outer != kNoAxis ? static_cast<double>(job.axes[two.outer].taps()) : 1;
  const auto taps = static_cast<double>(axis.taps());
  const bool unrolled = job.weighs_floats() ? 2 <= taps && taps <= 4 : 3 <= taps && taps <= 5;
  const double loop = pass.src.type == pass.dst.type && !job.problem.power && unrolled
                          ? 1.5
                          : 1.5 + (across + taps) / 2;
  // Each Patch starts afresh in each plane.
  const double rows =
      two.outer != kNoAxis ? static_cast<double>(job.axes[two.outer].out_length) : 32;
  return packing_cost(axis) +
         (goes_in_order(job, pass) ? 0.75 : 1) *
             cost_of(job, pass,
                     {.row = row_along(job, pass, two.inner),
                      .lanes = patch_yield(job, pass.src, two.inner, PatchLoads::adjacent),
                      .per_vector =
                          2 * across *
                              (load_cost(job, pass.src.type) + (job.vectors.masks ? 0.5 : 0) +
                               (pass.src.type == DataType::float32 ? 0 : 0.4)) +
                          taps * job.tuning.permute_pair + loop + store_cost(job, pass.dst.type),
                      .per_row = job.tuning.part / 2 + 30 / rows,
                      .parts = 0});
}

// Where outputs lie so far apart that the widest vectors feed no more, those only touch more lines.
PatchLoads loads_of(const Job& job, const Buffer& src, int axis) {
  // The narrower kernel has no masks for a short row.
  const bool has_halves = job.vectors.masks && can_patch(job, src, axis, PatchLoads::halves) &&
                          job.axes[axis].in_length * pixel_of(job, src, axis) >= kMostFloatLanes;
  const auto yield = [&](PatchLoads loads) { return patch_yield(job, src, axis, loads); };
  return has_halves && yield(PatchLoads::halves) >= yield(PatchLoads::adjacent)
             ? PatchLoads::halves
             : PatchLoads::adjacent;
}

Status prepare(Builder& builder) {
  const TwoAxes two = two_axes(builder.job, builder.pass);
  Shrink params{builder.pooling(), builder.job.problem.fold == Fold::weigh};
  params.in_order = goes_in_order(builder.job, builder.pass);
  params.streams_dst = builder.streams_dst();
  if (two.outer != kNoAxis) {
    params.filter = builder.axes[two.outer].filter;
    params.windows = builder.axes[two.outer].windows;
  }
  RESPOOL_TRY(pack_patches(builder, two.inner, loads_of(builder.job, builder.pass.src, two.inner),
                           params.patches));
  return builder.add(loops_over_planes(builder), params);
}

}  // namespace shrink
}  // namespace

const PassKind kShrink{"shrink", shrink::offer, shrink::cost, shrink::needs, shrink::prepare};

}  // namespace respool
