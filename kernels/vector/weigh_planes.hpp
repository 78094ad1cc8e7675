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

// What a Patch has loaded of a source row.
struct PatchSources {
  hn::Vec<Floats> first;
  hn::Vec<Floats> second;

  static HWY_INLINE PatchSources apart(const std::byte* src, const std::byte* later) {
    const Whole<Floats, 1> whole{0};
    return {whole.load<float>(src, 0), whole.load<float>(later, 0)};
  }
  // AMD's cores prefetch for no masked load, so only a short row should have a mask.
  template <bool kMasked = false>
  static HWY_INLINE PatchSources usual(const std::byte* src, std::int64_t count = kWidth) {
    const Whole<Floats, 2> pair{0};
    const auto first = kMasked ? Part<Floats>{count}.load<float>(src, 0) : pair.load<float>(src, 0);
    return {first, usual_loads(kTarget) == PatchLoads::adjacent ? pair.load<float>(src, 1) : first};
  }
};

// `packed` is what pack_lanes() gave, or nullptr to load the lanes.
template <int kTaps, class Packed>
HWY_INLINE hn::Vec<Floats> weigh_within(const PatchSources& sources, [[maybe_unused]] Packed packed,
                                        const std::int32_t* entries) {
  const Floats d;
  const hn::RebindToSigned<Floats> ints;
  hn::Vec<Floats> sum;
  unrolled<kTaps>([&](int t) RESPOOL_BODY {
    const auto weights = hn::BitCast(d, hn::Load(ints, entries + (2 * t + 1) * kWidth));
    hn::Vec<Floats> tap;
    // The wide permutes read only the low bits of each lane.
    using Indices = decltype(hn::IndicesFromVec(d, hn::Zero(ints)));
    const auto lanes = hn::Load(ints, entries + 2 * t * kWidth);
    const auto loaded = 2 * t < kTaps ? sources.first : sources.second;
    if constexpr (usual_loads(kTarget) == PatchLoads::adjacent) {
      tap =
          hn::TwoTablesLookupLanes(d, sources.first, sources.second, hn::IndicesFromVec(d, lanes));
    } else if constexpr (std::is_null_pointer_v<Packed>) {
      tap = hn::TableLookupLanes(loaded, Indices{lanes.raw});
    } else {
      tap = hn::TableLookupLanes(loaded, Indices{packed.raw});
      packed = hn::ShiftRight<8>(packed);
    }
    sum = t == 0 ? hn::Mul(tap, weights) : hn::MulAdd(tap, weights, sum);
  });
  return sum;
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
