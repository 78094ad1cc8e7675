// Nearest on every axis at once, where the innermost one takes each column twice.
#include "kernels/params/twice.hpp"

#include <bit>

#include "dispatch/passes/common.hpp"

namespace respool {
namespace {
namespace twice {

std::int64_t pixel_bytes_of(const Job& job, const Buffer& src) {
  return pixel_of(job, src, job.next(src)->axis) * bytes_of(src.type);
}

std::int64_t row_bytes_of(const Job& job, const Buffer& src) {
  return job.axes[job.next(src)->axis].in_length * pixel_bytes_of(job, src);
}

bool doubles(const Axis& axis) {
  if (axis.out_length != 2 * axis.in_length) return false;
  for (std::int64_t j = 0; j < axis.out_length; ++j) {
    if (axis.picks[j] != j / 2) return false;
  }
  return true;
}

void offer(const Job& job, const Buffer& src, Offers& offers) {
  const Folding* folding = job.next(src);
  if (folding == nullptr || job.problem.fold != Fold::pick || !job.has_vectors()) return;
  const Axis& axis = job.axes[folding->axis];
  const std::int64_t pixel_bytes = pixel_bytes_of(job, src);
  // A tile takes whole rows.
  constexpr std::int64_t kLongestRow = 64 << 10;
  const std::int64_t row = row_bytes_of(job, src);
  if (pixel_bytes > 8 || !std::has_single_bit(static_cast<unsigned>(pixel_bytes)) ||
      row < kShortestDoubledRow || row > kLongestRow ||
      !is_row_of_pixels(job, src, folding->axis) || !doubles(axis)) {
    return;
  }
  offer_folded(job, job.after(src),
               job.output.type == src.type && fits_output_along(job, src, folding->axis), offers);
}

double cost(const Job& job, const Pass& pass) {
  const std::int64_t row = row_bytes_of(job, pass.src);
  const bool passes_caches = job.overflows_caches(pass.dst) && row % kAlignment == 0;
  // Into main memory, AVX-512 stores sooner at Shuffle's even pace than in these bursts. But short
  // rows off its alignment go to AVX2's kernel.
  const bool is_borrowed = row <= 1024 && row % (kAlignment / 2) != 0;
  const bool bursts = job.vectors.masks && !passes_caches && !is_borrowed &&
                      bytes_in(job.axes, pass.dst) > 12 * job.tuning.cached_bytes;
  return cost_of(job, pass,
                 {.row = row_along(job, pass, job.next(pass.src)->axis),
                  .lanes = lanes_of(job, pass.src.type),
                  .per_vector = job.tuning.store * (bursts ? 4 : 0.5),
                  .per_row = 1,
                  .parts = 0});
}

Needs needs(const Job& job, const Pass& pass) {
  const int axis = job.next(pass.src)->axis;
  Needs needs = whole_pixels(job, pass.src, axis);
  needs.whole(job.axes, axis);
  // Two rows with one source are made at once.
  if (axis > 0 && job.axes[axis - 1].folded()) needs.multiple[axis - 1] = 2;
  return needs;
}

Status prepare(Builder& builder) {
  return builder.add(loops_of_picks(builder),
                     Twice{pixel_bytes_of(builder.job, builder.pass.src),
                           row_bytes_of(builder.job, builder.pass.src), builder.streams_dst(),
                           builder.overflows_caches()});
}

}  // namespace twice
}  // namespace

const PassKind kTwice{"twice", twice::offer, twice::cost, twice::needs, twice::prepare};

}  // namespace respool
