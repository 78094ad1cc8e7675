// Linear and cubic interpolation of planes in one loop, for outputs that lie close together.
#include "kernels/params/weigh_planes.hpp"

#include "dispatch/passes/patches.hpp"
#include "dispatch/passes/walk.hpp"

namespace respool {
namespace {
namespace weigh_planes {

void offer(const Job& job, const Buffer& src, Offers& offers) {
  if (!job.weighs_floats() || src.type != DataType::float32) return;
  const TwoAxes two = inner_then_outer(job, src);
  if (two.foldings == 0 || job.axes[two.inner].taps() != job.axes[two.outer].taps() ||
      !is_among(kWalkedFilterTaps, job.axes[two.outer].taps()) ||
      !can_patch(job, src, two.inner, usual_loads(job.vectors))) {
    return;
  }
  const bool has_type = is_walked(job, job.output.type) ||
                        (is_16_bit_integer(job.output.type) && src.place == Place::scratch &&
                         job.axes[two.inner].taps() == 2);
  offer_folded(job, job.after(src, two.foldings),
               has_type && fits_output_along(job, src, two.inner), offers);
}

// Whether one loop writes wide rows sooner than two passes do.
bool keeps_pace(const Job& job, const Pass& pass) {
  return job.tuning.hides_work_behind_stores ||
         bytes_in(job.axes, pass.dst) <= job.tuning.unfetched_output_bytes;
}

// Strips would write wide rows out of order, and they round to no integers.
bool goes_in_order(const Job& job, const Pass& pass) {
  if (is_integer(pass.dst.type)) return true;
  const int inner = two_axes(job, pass).inner;
  const std::int64_t pixel = pixel_of(job, pass.src, inner);
  if (!keeps_pace(job, pass) || job.axes[inner].taps() != 2 || pass.dst.type != DataType::float32 ||
      job.axes[inner].in_length * pixel < kMostFloatLanes ||
      row_along(job, pass, inner) < 16 * lanes_of(job, DataType::float32)) {
    return false;
  }
  // Pixels repeat their weights in a table, which strips of the widest vectors read less often.
  if (job.vectors.masks && pixel > 1) return false;
  return may_load_apart(job.vectors) || bytes_in(job.axes, pass.dst) > 2 * job.tuning.cached_bytes;
}

PatchLoads loads_of(const Job& job, const Pass& pass) {
  const PatchLoads usual = usual_loads(job.vectors);
  const bool apart = may_load_apart(job.vectors) && pass.dst.type == DataType::float32 &&
                     goes_in_order(job, pass) &&
                     patch_yield(job, pass.src, two_axes(job, pass).inner, usual) <
                         lanes_of(job, DataType::float32);
  return apart ? PatchLoads::apart : usual;
}

double cost(const Job& job, const Pass& pass) {
  const TwoAxes two = two_axes(job, pass);
  const Axis& walked = job.axes[two.outer];
  const auto taps = static_cast<double>(walked.taps());
  const PatchLoads loads = loads_of(job, pass);
  const double produce = (loads == PatchLoads::adjacent ? 2 : 1) * load_cost(job, pass.src.type) +
                         taps * (loads == PatchLoads::adjacent ? job.tuning.permute_pair : 1);
  const double produced = turns_per_output(walked);
  // Many strips write a row far out of order, which shows where there is little arithmetic.
  const double row = row_along(job, pass, two.inner);
  // Rows a round number of bytes apart fall into a few sets of the cache.
  const bool round = std::fmod(row * sizeof(float), 4096) == 0;
  const bool hidden =
      goes_in_order(job, pass) || (job.vectors.masks && keeps_pace(job, pass) && !round);
  const bool scatters =
      !hidden && row > 30 * lanes_of(job, DataType::float32) && job.axes[two.inner].step() < 0.4;
  return (scatters ? 2 : 1) *
         cost_of(job, pass,
                 {.row = row,
                  .lanes = patch_yield(job, pass.src, two.inner, loads),
                  .per_vector = produced * produce +
                                taps * (taps > job.tuning.taps_in_registers ? 0.8 : 0.5) +
                                store_cost(job, pass.dst.type),
                  .per_row = 2 + taps / 2 + 60 / static_cast<double>(walked.out_length),
                  .parts = 1});
}

Status prepare(Builder& builder) {
  const TwoAxes two = two_axes(builder.job, builder.pass);
  WeighPlanes params{builder.conversion()};
  params.in_order = goes_in_order(builder.job, builder.pass);
  params.streams_dst = builder.streams_dst();
  RESPOOL_TRY(pack_walked_filter(builder.axes[two.outer], builder.arena, params.walked));
  RESPOOL_TRY(
      pack_patches(builder, two.inner, loads_of(builder.job, builder.pass), params.patches));
  return builder.add(loops_over_planes(builder), params);
}

}  // namespace weigh_planes
}  // namespace

const PassKind kWeighPlanes{"weigh planes", weigh_planes::offer, weigh_planes::cost,
                            needs_of_planes, weigh_planes::prepare};

}  // namespace respool
