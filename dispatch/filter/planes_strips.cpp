// Short interpolation of planes in one loop, for outputs that lie close together.
#include "kernels/filter/planes_strips.hpp"

#include "dispatch/common/patches.hpp"
#include "dispatch/common/two_axes.hpp"
#include "dispatch/filter/family.hpp"

namespace respool::filter {
namespace {
namespace planes_strips {

PatchFormat usual_format(const Job& job, const Buffer& src, int axis) {
  PatchFormat format = float_patches(job, src, axis, strip_window(job.vectors));
  format.loads = strip_loads(job.vectors, job.axes[axis].taps());
  return format;
}

void offer(const Job& job, const Buffer& src, Offers& offers) {
  if (!job.weighs_floats()) return;
  const TwoAxes two = inner_then_outer(job, src);
  if (two.foldings == 0 || job.axes[two.inner].taps() != job.axes[two.outer].taps() ||
      !is_among(kStripTaps, job.axes[two.outer].taps()) ||
      pixel_of(job, src, two.inner) >= kNarrowestRow ||
      !can_patch(job, src, two.inner, usual_format(job, src, two.inner))) {
    return;
  }
  offer_folded(job, job.after(src, two.foldings), fits_output_along(job, src, two.inner), offers);
}

bool has_kernel(const Job& job, const Pass& pass, const Vectors& vectors) {
  return pass.variant != nullptr ? takes_types<PlanesRing>(job, pass, vectors)
                                 : takes_types<PlanesStrips>(job, pass, vectors);
}

// Whether one loop writes wide rows sooner than two passes do.
bool keeps_pace(const Job& job, const Pass& pass) {
  return job.tuning.hides_work_behind_stores ||
         bytes_in(job.axes, pass.dst) <= job.tuning.unfetched_output_bytes;
}

// Strips write a wide row out of order, which memory takes badly.
bool suits_ring(const Job& job, const Pass& pass) {
  const int inner = two_axes(job, pass).inner;
  if (job.axes[inner].taps() != 2) return false;
  const std::int64_t pixel = pixel_of(job, pass.src, inner);
  if (!keeps_pace(job, pass) || job.axes[inner].in_length * pixel < kMostFloatLanes ||
      row_along(job, pass, inner) < 16 * lanes_of(job, DataType::float32)) {
    return false;
  }
  // The ring reads its table again for each row. With channels that is long, and AVX-512's strips,
  // which are the widest, do better.
  if (job.vectors.masks && pixel > 1) return false;
  return may_load_each_tap(job.vectors) ||
         bytes_in(job.axes, pass.dst) > 2 * job.tuning.cached_bytes;
}

// A second load pays if one load for both taps would leave lanes empty.
bool suits_ring_with_two_loads(const Job& job, const Pass& pass) {
  const int inner = two_axes(job, pass).inner;
  return may_load_each_tap(job.vectors) && pass.dst.type == DataType::float32 &&
         suits_ring(job, pass) &&
         patch_yield(job.axes[inner], usual_format(job, pass.src, inner)) <
             lanes_of(job, DataType::float32);
}

constexpr Variant kRingTwoLoads{"ring_two_loads", suits_ring_with_two_loads};
constexpr Variant kRing{"ring", suits_ring};
constexpr std::array kVariants{&kRingTwoLoads, &kRing};

PatchFormat format_of(const Job& job, const Pass& pass) {
  const int inner = two_axes(job, pass).inner;
  PatchFormat format = usual_format(job, pass.src, inner);
  if (pass.is(kRingTwoLoads)) format.loads = 2;
  if (format.loads == 2) format.span = job.axes[inner].taps() / 2;
  return format;
}

double cost(const Job& job, const Pass& pass) {
  const TwoAxes two = two_axes(job, pass);
  const Axis& walked = job.axes[two.outer];
  const auto taps = static_cast<double>(walked.taps());
  const auto loads = static_cast<double>(strip_window(job.vectors));
  const double produce =
      loads * load_cost(job, pass.src.type) + taps * (loads > 1 ? job.tuning.permute_pair : 1);
  const double produced = turns_per_output(walked);
  const double row = row_along(job, pass, two.inner);
  // Rows that lie a multiple of 4 KiB apart all fall into the same sets of the cache.
  const bool round = std::fmod(row * sizeof(float), 4096) == 0;
  const bool hidden =
      pass.variant != nullptr || (job.vectors.masks && keeps_pace(job, pass) && !round);
  // Many strips write a row far out of order. That doubles the time of a steep enlargement, which
  // has little arithmetic to hide it behind, and of one whose strips are thin. AVX2's are, beyond
  // two taps, for want of registers.
  const bool is_thin = job.vectors == kAvx2Vectors && taps > 2;
  const bool scatters = !hidden && row > 30 * lanes_of(job, DataType::float32) &&
                        (is_thin || job.axes[two.inner].step() < 0.4);
  return (scatters ? 2 : 1) *
         cost_of(job, pass,
                 {.row = row,
                  .lanes = patch_yield(job.axes[two.inner], format_of(job, pass)),
                  .per_vector = produced * produce +
                                taps * (taps > job.tuning.taps_in_registers ? 0.8 : 0.5) +
                                store_cost(job, pass.dst.type),
                  .per_row = 2 + taps / 2 + 60 / static_cast<double>(walked.out_length),
                  .parts = 1});
}

Status prepare(Builder& builder) {
  const TwoAxes two = two_axes(builder.job, builder.pass);
  PlanesStrips params{builder.conversion()};
  params.streams_dst = builder.streams_dst();
  RESPOOL_TRY(pack_walked_filter(builder.axes[two.outer], builder.arena, params.walked));
  RESPOOL_TRY(
      pack_patches(builder, two.inner, format_of(builder.job, builder.pass), params.patches));
  const Loops loops = loops_over_planes(builder);
  if (builder.pass.variant != nullptr) return builder.add(loops, PlanesRing{params});
  return builder.add(loops, params);
}

}  // namespace planes_strips
}  // namespace

const PassKind kPlanesStrips{
    .name = "filter/planes_strips",
    .offer = planes_strips::offer,
    .has_kernel = planes_strips::has_kernel,
    .variants = planes_strips::kVariants,
    .cost = planes_strips::cost,
    .needs = needs_of_planes,
    .prepare = planes_strips::prepare,
};

}  // namespace respool::filter
