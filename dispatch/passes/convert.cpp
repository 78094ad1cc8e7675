// A change of type: to float32 for the kernels that take nothing else, and to the output's.
#include "kernels/params/convert.hpp"

#include "dispatch/passes/common.hpp"

namespace respool {
namespace {

void offer(const Job& job, const Buffer& src, Offers& offers) {
  if (job.arithmetic.fixed_point) return;
  const bool vectors = job.computes_in_vectors(src);
  if (job.complete(src) && src.type != job.output.type) {
    offers.add(job.output, vectors && converts_one_side(src.type, job.output.type));
  }
  // Nearest copies bits.
  const bool computes =
      job.problem.fold != Fold::pick || (job.next(src) == nullptr && !src.finished);
  if (vectors && computes && src.type != DataType::float32) {
    offers.add(src.in_scratch(DataType::float32));
  }
}

double cost(const Job& job, const Pass& pass) {
  return holding_factor(job, pass.dst) * mapping_cost(job, pass, 0);
}

Status prepare(Builder& builder) {
  return builder.add(loops_by_element(builder), Convert{builder.conversion()});
}

}  // namespace

const PassKind kConvert{"convert", offer, cost, nullptr, prepare};

}  // namespace respool
