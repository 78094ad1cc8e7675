// A change of type: to that of the lanes for kernels that take nothing else, and to the output's.
#include "kernels/params/convert.hpp"

#include "dispatch/passes/common.hpp"

namespace respool {
namespace {
namespace convert {

void offer(const Job& job, const Buffer& src, Offers& offers) {
  if (job.arithmetic.fixed_point && (job.next(src) != nullptr || src.finished)) return;
  if (job.complete(src) && src.type != job.output.type) {
    const bool vectors = converts_in_vectors(job, src, job.output.type);
    offers.add(job.output, vectors);
    if (has_reversed_output(job)) offers.add(src.in_scratch(job.output.type), vectors);
  }
  if (job.sums_in_shorts(src) && src.type != DataType::int16) {
    offers.add(src.in_scratch(DataType::int16));
  }
  // Nearest copies bits.
  const bool computes =
      job.problem.fold != Fold::pick || (job.next(src) == nullptr && !src.finished);
  const DataType lanes = lane_type(job, src);
  if (job.has_vectors() && computes && src.type != lanes) {
    offers.add(src.in_scratch(lanes), converts_in_vectors(job, src, lanes));
  }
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

const PassKind kConvert{"convert", convert::offer, convert::cost, nullptr, convert::prepare};

}  // namespace respool
