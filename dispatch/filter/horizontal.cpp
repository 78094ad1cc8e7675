// A short filter within rows of floats, by a load and a permute for each tap.
#include "kernels/filter/horizontal.hpp"

#include "dispatch/common/patches.hpp"
#include "dispatch/common/rules.hpp"
#include "dispatch/filter/family.hpp"

namespace respool::filter {
namespace {
namespace horizontal {

PatchFormat format_of(const Job& job, const Buffer& src, bool whole_window) {
  const int axis = job.next(src)->axis;
  const std::int64_t size = bytes_of(src.type);
  return {.pixel = pixel_of(job, src, axis),
          .lanes = job.vectors.bytes / size,
          .window = (whole_window ? job.vectors.bytes : kPermuteBlockBytes) / size,
          .loads = job.axes[axis].taps(),
          .lane_bytes = size,
          .places_bytes = !whole_window,
          // Repeats go along one row at a time, which leaves a narrow vector mostly overhead.
          .repeats = job.vectors.bytes > kPermuteBlockBytes};
}

// Only AVX-512 permutes across a whole vector as quickly as within a block.
bool has_whole_window(const Job& job, const Pass& pass) {
  return job.vectors.masks || pass.variant != nullptr;
}

PatchFormat format_of(const Job& job, const Pass& pass) {
  return format_of(job, pass.src, has_whole_window(job, pass));
}

void offer(const Job& job, const Buffer& src, Offers& offers) {
  const Folding* folding = job.next(src);
  if (folding == nullptr || !job.weighs_floats() || !job.has_vectors() ||
      src.type != lane_type(job, src) || !job.axes[folding->axis].filter->uniform() ||
      pixel_of(job, src, folding->axis) >= kNarrowestRow ||
      !can_patch(job, src, folding->axis, format_of(job, src, job.vectors.masks))) {
    return;
  }
  offer_folded(job, job.after(src), fits_output_along(job, src, folding->axis), offers);
}

// On AVX2, one block feeds a whole vector only if the outputs repeat their sources enough.
bool suits_whole_window(const Job& job, const Pass& pass) {
  const int axis = job.next(pass.src)->axis;
  const PatchFormat block = format_of(job, pass.src, false);
  return job.vectors == kAvx2Vectors &&
         (job.axes[axis].step() >= kStepOfSharedBlock || block.pixel > block.window) &&
         can_patch(job, pass.src, axis, format_of(job, pass.src, true));
}

constexpr Variant kWholeWindow{"whole_window", suits_whole_window};
constexpr std::array kVariants{&kWholeWindow};

double cost(const Job& job, const Pass& pass) {
  const Axis& axis = job.axes[job.next(pass.src)->axis];
  const bool is_unrolled = axis.taps() <= 4 || axis.taps() == 6;
  const double per_tap = job.tuning.permute * (is_unrolled ? 1 : 1.6);
  const double per_patch = static_cast<double>(axis.taps()) * per_tap + job.tuning.store;
  const double across_blocks = pass.is(kWholeWindow) ? 1.25 : 1;
  return permuting_cost(job, pass, format_of(job, pass), per_patch * across_blocks) +
         packing_cost(axis);
}

Needs needs(const Job& job, const Pass& pass) {
  const int rows = most_horizontal_rows(job.vectors);
  return needs_rows(job, pass, rows, rows);
}

Status prepare(Builder& builder) {
  Horizontal params{
      builder.conversion(), {}, has_whole_window(builder.job, builder.pass), builder.streams_dst()};
  RESPOOL_TRY(pack_patches(builder, builder.folding().axis, format_of(builder.job, builder.pass),
                           params.patches));
  return builder.add(loops_along(builder), params);
}

}  // namespace horizontal
}  // namespace

const PassKind kHorizontal{
    .name = "filter/horizontal",
    .offer = horizontal::offer,
    .has_kernel = takes_types<Horizontal>,
    .variants = horizontal::kVariants,
    .cost = horizontal::cost,
    .needs = horizontal::needs,
    .prepare = horizontal::prepare,
};

}  // namespace respool::filter
