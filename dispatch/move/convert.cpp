// A change of type: to that of the lanes for kernels that take nothing else, and to the output's.
#include "kernels/common/moves.hpp"

#include "dispatch/common/rules.hpp"
#include "dispatch/move/family.hpp"

namespace respool::move {
namespace {
namespace convert {

void offer(const Job& job, const Buffer& src, Offers& offers) {
  // Filters in fixed point read and write their bytes themselves.
  if (job.arithmetic.fixed_point && (job.next(src) != nullptr || src.finished)) return;
  // Labels are made in the output's type.
  if (job.problem.gives_labels() && src.finished) return;
  if (job.complete(src) && src.type != job.output.type) {
    offers.add_or_scalar(job.output);
    if (has_reversed_output(job)) offers.add_or_scalar(src.in_scratch(job.output.type));
  }
  if (job.sums_in_shorts(src) && src.type != DataType::int16) {
    offers.add(src.in_scratch(DataType::int16));
  }
  // Nearest must keep the bits of what it picks, so it converts only for a scale after that.
  const bool computes =
      job.problem.fold != Fold::pick || (job.next(src) == nullptr && !src.finished);
  const DataType lanes = lane_type(job, src);
  if (job.has_vectors() && computes && src.type != lanes)
    offers.add_or_scalar(src.in_scratch(lanes));
}

double cost(const Job& job, const Pass& pass) {
  return holding_factor(job, pass.dst) * mapping_cost(job, pass, 0);
}

Status prepare(Builder& builder) {
  return builder.add(loops_by_element(builder),
                     Convert{builder.conversion(), builder.streams_src()});
}

}  // namespace convert
}  // namespace

const PassKind kConvert{
    .name = "move/convert",
    .offer = convert::offer,
    .has_kernel = takes_types<Convert>,
    .cost = convert::cost,
    .prepare = convert::prepare,
};

}  // namespace respool::move
