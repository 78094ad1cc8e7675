// What the two loops that shrink planes share: the fold within a pair of vectors.
#pragma once

#include "kernels/params/shrink.hpp"
#include "kernels/vector/ops.hpp"
#include "kernels/vector/pieces.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {

// For Shrink::in_order.
void shrink_linear(const Block& block, const Shrink& params);

// Longer rows are streams of their own, a few of which advance together.
inline constexpr std::int64_t kLongRowBytes = 2048;

// Calls `body(t)` for each tap but the first. `kTaps` is 0 when their count is not fixed.
template <int kTaps, class Body>
HWY_INLINE void for_later_taps(std::int64_t count, const Body& body) {
  if constexpr (kTaps != 0) {
    if (HWY_LIKELY(count == kTaps)) {
      return unrolled<kTaps - 1>([&](int t) RESPOOL_BODY { body(t + 1); });
    }
  }
  HWY_UNROLL(1)
  for (std::int64_t t = 1; t < count; ++t) body(t);
}

// A Patch's lanes and factors: in registers if they fit, else in the table.
template <class Fold, int kTaps>
struct Entries {
  using V = hn::Vec<hn::RebindToSigned<Floats>>;
  static constexpr bool kHeld = kTaps != 0 && (kPartsAreCheap || HWY_ARCH_ARM || kTaps <= 3);
  static constexpr int kCount = 2 * kTaps + (std::is_same_v<Fold, Weighted> ? 0 : 1);
  const std::int32_t* table;
  V held[kHeld ? kCount : 1];

  static HWY_INLINE Entries of(const std::int32_t* table) {
    Entries made{table, {}};
    unrolled<kHeld ? kCount : 0>([&](int i) RESPOOL_BODY { made.held[i] = made.load(i); });
    return made;
  }
  [[nodiscard]] HWY_INLINE V load(std::int64_t i) const {
    return hn::Load(hn::RebindToSigned<Floats>{}, table + i * kWidth);
  }
  HWY_INLINE V operator[](std::int64_t i) const { return kHeld ? held[i] : load(i); }
};

// Folds the taps that `entries` pick from a pair of vectors.
template <class Fold, int kTaps, class V>
HWY_INLINE V fold_within(V low, V high, const Entries<Fold, kTaps>& entries, std::int64_t taps) {
  const Floats d;
  const auto factor = [&](std::int64_t index)
                          RESPOOL_BODY { return hn::BitCast(d, entries[index]); };
  const auto tap = [&](std::int64_t t) RESPOOL_BODY {
    const auto lanes = hn::IndicesFromVec(d, entries[2 * t]);
    const V x = hn::TwoTablesLookupLanes(d, low, high, lanes);
    return Fold::kRounds && !std::is_same_v<Fold, Weighted> ? hn::And(x, factor(2 * t + 1)) : x;
  };
  V sum = tap(0);
  if constexpr (std::is_same_v<Fold, Weighted>) {
    sum = hn::Mul(sum, factor(1));
    for_later_taps<kTaps>(taps, [&](std::int64_t t) RESPOOL_BODY {
      sum = hn::MulAdd(tap(t), factor(2 * t + 1), sum);
    });
    return sum;
  } else {
    for_later_taps<kTaps>(taps,
                          [&](std::int64_t t) RESPOOL_BODY { sum = Fold::combine(sum, tap(t)); });
    return Fold::kRounds ? hn::Mul(sum, factor(2 * taps)) : sum;
  }
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
