// What the strips and the ring share: the fold of one source row within one Patch.
#pragma once

#include "kernels/filter/planes_strips.hpp"
#include "kernels/simd/blocks.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::filter::RESPOOL_TARGET {

using Places = hn::Vec<hn::RebindToSigned<Floats>>;

HWY_INLINE Places load_places(const std::byte* entries, int tap) {
  return hn::Load(hn::RebindToSigned<Floats>{}, elements<std::int32_t>(entries) + 2 * tap * kWidth);
}

// `second` is the rest of a window of two vectors, or else the window of the later taps. It may be
// `first` again. `places(t)` gives tap t's, in the low bits of each lane.
template <int kTaps, class FindPlaces>
HWY_INLINE hn::Vec<Floats> weigh_within(hn::Vec<Floats> first, hn::Vec<Floats> second,
                                        const FindPlaces& places, const std::byte* entries) {
  const Floats d;
  hn::Vec<Floats> sum;
  unrolled<kTaps>([&](int t) RESPOOL_BODY {
    const auto weights = hn::Load(d, elements<float>(entries) + (2 * t + 1) * kWidth);
    hn::Vec<Floats> tap;
    if constexpr (strip_window(kTarget) == 2) {
      tap = hn::TwoTablesLookupLanes(d, first, second, hn::IndicesFromVec(d, places(t)));
    } else {
      // The wide permutes read only the low bits of each lane.
      using Indices = decltype(hn::IndicesFromVec(d, places(t)));
      tap = hn::TableLookupLanes(t < kTaps / 2 ? first : second, Indices{places(t).raw});
    }
    sum = t == 0 ? hn::Mul(tap, weights) : hn::MulAdd(tap, weights, sum);
  });
  return sum;
}

}  // namespace respool::filter::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
