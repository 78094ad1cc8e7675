// From a tile of scores to its mask.
#include "kernels/labels/threshold.hpp"

#include <cmath>
#include <limits>

#include "dispatch/common/rules.hpp"
#include "dispatch/labels/family.hpp"

namespace respool::labels {
namespace {
namespace threshold {

void offer(const Job& job, const Buffer& src, Offers& offers) {
  if (job.problem.finish != Finish::threshold || job.next(src) != nullptr || src.finished) return;
  offers.add_or_scalar(job.output);
  // Bytes are the cheapest type to bring into another memory order.
  Buffer mask = src.in_scratch(job.output.type);
  mask.finished = true;
  if (shared_row(job, {.src = src, .dst = job.output}) == 1) offers.add(mask);
}

double cost(const Job& job, const Pass& pass) { return mapping_cost(job, pass, 1); }

// A float32 exceeds `limit` exactly when it exceeds the greatest float32 that does not.
double floor_to_float32(double limit) {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  const ValueRange range = range_of(DataType::float32);
  if (std::isinf(limit)) return limit;
  const auto nearest = static_cast<float>(std::clamp(limit, range.lowest, range.highest));
  return nearest > limit ? std::nextafter(nearest, -kInfinity) : nearest;
}

Status prepare(Builder& builder) {
  Threshold params{builder.conversion(), builder.job.problem.threshold};
  if (!params.precise) params.threshold = floor_to_float32(params.threshold);
  return builder.add(loops_by_element(builder), params);
}

}  // namespace threshold
}  // namespace

const PassKind kThreshold{
    .name = "labels/threshold",
    .offer = threshold::offer,
    .has_kernel = takes_scores<Threshold>,
    .cost = threshold::cost,
    .prepare = threshold::prepare,
};

}  // namespace respool::labels
