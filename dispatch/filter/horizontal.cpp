// A short filter within rows of floats, by a load and a permute for each tap.
#include "kernels/filter/horizontal.hpp"

#include "dispatch/common/patches.hpp"
#include "dispatch/common/rules.hpp"
#include "dispatch/filter/family.hpp"

namespace respool::filter {
namespace {
namespace horizontal {

PatchFormat format_of(const Job& job, const Buffer& src, std::int64_t vector_bytes) {
  const int axis = job.next(src)->axis;
  const std::int64_t size = bytes_of(src.type);
  // Only AVX-512 permutes across a whole vector as quickly as within a block.
  const bool within_block = vector_bytes < kAvx512Vectors.bytes;
  return {.pixel = pixel_of(job, src, axis),
          .lanes = vector_bytes / size,
          .window = (within_block ? kPermuteBlockBytes : vector_bytes) / size,
          .loads = job.axes[axis].taps(),
          .lane_bytes = size,
          .places_bytes = within_block,
          // Repeats go along one row at a time, which leaves a narrow vector mostly overhead.
          .repeats = job.vectors.bytes > kPermuteBlockBytes};
}

PatchFormat format_of(const Job& job, const Pass& pass) {
  return format_of(job, pass.src, pass.variant != nullptr ? kPermuteBlockBytes : job.vectors.bytes);
}

void offer(const Job& job, const Buffer& src, Offers& offers) {
  const Folding* folding = job.next(src);
  if (folding == nullptr || !job.weighs_floats() || !job.has_vectors() ||
      src.type != lane_type(job, src) || !job.axes[folding->axis].filter->uniform() ||
      pixel_of(job, src, folding->axis) >= kNarrowestRow ||
      !can_patch(job, src, folding->axis, format_of(job, src, job.vectors.bytes))) {
    return;
  }
  offer_folded(job, job.after(src), fits_output_along(job, src, folding->axis), offers);
}

// On AVX2, one block feeds a whole vector only if the outputs repeat their sources enough.
bool suits_two_rows(const Job& job, const Pass& pass) {
  const PatchFormat block = format_of(job, pass.src, kPermuteBlockBytes);
  return job.vectors == kAvx2Vectors &&
         (job.axes[job.next(pass.src)->axis].step() >= kStepOfSharedBlock ||
          block.pixel > block.window);
}

constexpr Variant kTwoRows{"two_rows", suits_two_rows};
constexpr std::array kVariants{&kTwoRows};

double cost(const Job& job, const Pass& pass) {
  const Axis& axis = job.axes[job.next(pass.src)->axis];
  const bool is_unrolled = axis.taps() <= 4 || axis.taps() == 6;
  const double per_tap = job.tuning.permute * (is_unrolled ? 1 : 1.6);
  const double per_patch = static_cast<double>(axis.taps()) * per_tap + job.tuning.store;
  const double rows_at_once = pass.variant != nullptr ? 1.6 : 1;
  return permuting_cost(job, pass, format_of(job, pass), per_patch / rows_at_once) +
         packing_cost(axis);
}

Needs needs(const Job& job, const Pass& pass) {
  const int rows = most_horizontal_rows(job.vectors);
  return needs_rows(job, pass, rows, rows);
}

Status prepare(Builder& builder) {
  Horizontal params{
      builder.conversion(), {}, builder.pass.variant != nullptr, builder.streams_dst()};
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
