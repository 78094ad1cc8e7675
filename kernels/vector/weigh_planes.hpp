// What the two walks that interpolate planes share: a source row's fold within one Patch.
#pragma once

#include "kernels/params/weigh_planes.hpp"
#include "kernels/vector/pieces.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {

// For WeighPlanes::in_order.
Kernel<WeighPlanes> find_ring_walk(const WeighPlanes& params);

using LaneNumbers = hn::Vec<hn::RebindToSigned<Floats>>;

// A Patch's lanes for all its taps, a byte each, so that they can stay in one register.
template <int kTaps>
HWY_INLINE LaneNumbers pack_lanes(const std::int32_t* entries) {
  const hn::RebindToSigned<Floats> ints;
  auto packed = hn::Zero(ints);
  unrolled<kTaps>([&](int t) RESPOOL_BODY {
    packed = hn::Or(packed, hn::ShiftLeftSame(hn::Load(ints, entries + 2 * t * kWidth), 8 * t));
  });
  return packed;
}

// `packed` is what pack_lanes() gave, or nullptr to load the lanes.
template <int kTaps, class Packed>
HWY_INLINE hn::Vec<Floats> weigh_within(const std::byte* src, std::int64_t loaded,
                                        [[maybe_unused]] Packed packed,
                                        const std::int32_t* entries) {
  const Floats d;
  const hn::RebindToSigned<Floats> ints;
  const auto first = kPartsAreCheap ? Part<Floats>{loaded}.load<float>(src, 0)
                                    : Whole<Floats, 1>{0}.load<float>(src, 0);
  hn::Vec<Floats> sum;
  unrolled<kTaps>([&](int t) RESPOOL_BODY {
    const auto weights = hn::BitCast(d, hn::Load(ints, entries + (2 * t + 1) * kWidth));
    hn::Vec<Floats> tap;
    // The wide permutes read only the low bits of each lane.
    using Indices = decltype(hn::IndicesFromVec(d, hn::Zero(ints)));
    const auto lanes = hn::Load(ints, entries + 2 * t * kWidth);
    if constexpr (loaded_vectors(kTarget) > 1) {
      tap = hn::TwoTablesLookupLanes(d, first, Whole<Floats, 2>{0}.load<float>(src, 1),
                                     hn::IndicesFromVec(d, lanes));
    } else if constexpr (std::is_null_pointer_v<Packed>) {
      tap = hn::TableLookupLanes(first, Indices{lanes.raw});
    } else {
      tap = hn::TableLookupLanes(first, Indices{packed.raw});
      packed = hn::ShiftRight<8>(packed);
    }
    sum = t == 0 ? hn::Mul(tap, weights) : hn::MulAdd(tap, weights, sum);
  });
  return sum;
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
