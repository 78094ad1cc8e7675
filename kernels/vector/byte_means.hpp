// The end of an average of 8-bit samples.
#pragma once

#include "kernels/params/finishing.hpp"
#include "kernels/vector/vector.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {

// multiplier() in each lane.
template <class V>
HWY_INLINE V multipliers(const Quantization& q, V divisors) {
  using D = hn::DFromV<V>;
  const hn::Repartition<double, D> d;
  const auto half = [&](auto divisor) RESPOOL_BODY {
    const auto ratio = hn::Div(hn::Set(d, q.x_scale), hn::Mul(hn::Set(d, q.y_scale), divisor));
    return hn::DemoteTo(hn::Half<D>{},
                        hn::Min(ratio, hn::Set(d, std::numeric_limits<float>::max())));
  };
  return hn::Combine(D{}, half(hn::PromoteUpperTo(d, divisors)),
                     half(hn::PromoteLowerTo(d, divisors)));
}

// Finish::divide or Finish::requantize, from sums of up to kMostShortTerms in 16 bits. The block
// has planes.
void finish_byte_means(const Block& given, const Finishing& params);

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
