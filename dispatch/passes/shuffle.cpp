// Nearest on every axis at once: permutes within rows, and picks of whole rows.
#include "kernels/params/shuffle.hpp"

#include "dispatch/passes/common.hpp"
#include "dispatch/passes/steps.hpp"

namespace respool {
namespace {
namespace shuffle {

void offer(const Job& job, const Buffer& src, Offers& offers) {
  const Folding* folding = job.next(src);
  if (folding == nullptr || job.problem.fold != Fold::pick || !job.has_vectors()) {
    return;
  }
  const std::int64_t pixel_bytes = pixel_of(job, src, folding->axis) * bytes_of(src.type);
  if (pixel_bytes >= job.vectors.bytes || !can_permute(job, src, folding->axis)) return;
  offer_folded(job, job.after(src),
               job.output.type == src.type && fits_output_along(job, src, folding->axis), offers);
}

double cost(const Job& job, const Pass& pass) {
  constexpr double kPerPlane = 25;
  const Folding& folding = *job.next(pass.src);
  double planes = elements_in(job.axes, pass.dst) / row_along(job, pass, folding.axis);
  double share = 1;
  if (folding.axis > 0) {
    const Axis& rows = job.axes[folding.axis - 1];
    planes /= static_cast<double>(rows.out_length);
    // Two rows with one source are made at once.
    share = std::clamp(rows.step(), 0.5, 1.0);
  }
  return share * permuting_cost(job, pass, folding.axis) + kPerPlane * planes;
}

Needs needs(const Job& job, const Pass& pass) { return permuting_needs(job, pass); }

Status prepare(Builder& builder) {
  Shuffle params;
  RESPOOL_TRY(pack_permutation(builder, params));
  return builder.add(loops_of_picks(builder), params);
}

}  // namespace shuffle
}  // namespace

const PassKind kShuffle{"shuffle", shuffle::offer, shuffle::cost, shuffle::needs, shuffle::prepare};

}  // namespace respool
