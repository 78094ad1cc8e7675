// The loop that filters or pools planes whose outputs lie far apart. For each output row, a Patch's
// window of two vectors is first folded across the source rows. Each tap within the row is then one
// permute of that pair. common/bands.hpp says in which order the Patches and the rows are taken.
#pragma once

#include "kernels/common/bands.hpp"
#include "kernels/simd/blocks.hpp"
#include "kernels/simd/folds.hpp"
#include "kernels/simd/prefetch.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {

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

// A Patch's entries, in registers if they fit and else in the table. Entry 2t has the places of tap
// t, and the next its weights or masks.
template <class Fold, int kTaps>
struct Entries {
  using V = hn::Vec<hn::RebindToSigned<Floats>>;
  static constexpr bool kHeld = kTaps != 0 && (kPartsAreCheap || HWY_ARCH_ARM || kTaps <= 3);
  static constexpr int kCount = 2 * kTaps + (std::is_same_v<Fold, Weighted> ? 0 : 1);
  const std::int32_t* table;
  V held[kHeld ? kCount : 1];

  static HWY_INLINE Entries of(const std::byte* table) {
    Entries made{elements<std::int32_t>(table), {}};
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
HWY_INLINE V fold_within(V low, V high, const Entries<Fold, kTaps>& entries, std::int64_t taps,
                         float row_scale = 1) {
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
    return Fold::kRounds ? finish_last_axis<Fold>(sum, row_scale, factor(2 * taps)) : sum;
  }
}

// Takes one Patch down a band. `load(row, i)` gives vector i of the pair.
template <class In, class Out, int kTaps, class Fold, class Load>
HWY_INLINE void fold_patch(Fold fold, const Band& band, const Load& load, const std::byte* src,
                           std::byte* dst, std::int64_t stored, const Entries<Fold, kTaps>& entries,
                           std::int64_t taps) {
  const std::int64_t read_ahead = band.read_ahead;
  const std::int64_t write_ahead = band.write_ahead;
  const std::int64_t dst_stride = band.dst_stride;
  const bool overlaps = band.overlaps;
  const RowTaps* end = band.rows + band.count;
  for (const RowTaps* rows = band.rows; rows != end; ++rows, dst += dst_stride) {
    const std::byte* row = src + rows->offsets[0];
    const auto fetch = [&]() RESPOOL_BODY {
      Lookahead::at(row, read_ahead).fetch<2 * kWidth * sizeof(In)>();
    };
    auto low = fold.start(load(row, 0), rows->weights[0]);
    auto high = fold.start(load(row, 1), rows->weights[0]);
    if (!overlaps) fetch();
    for_later_taps<kTaps>(rows->count, [&](std::int64_t t) RESPOOL_BODY {
      row = src + rows->offsets[t];
      low = fold.add(low, load(row, 0), rows->weights[t]);
      high = fold.add(high, load(row, 1), rows->weights[t]);
      fetch();
    });
    const auto result = fold_within<Fold, kTaps>(finish_first_axis<Fold>(low, rows->scale),
                                                 finish_first_axis<Fold>(high, rows->scale),
                                                 entries, taps, rows->scale);
    store_up_to(narrow<Out>(Floats{}, result), dst, stored);
    if (write_ahead != 0) prefetch(dst, write_ahead);
  }
}

template <class In, class Out, class Fold, int kTaps>
HWY_NOINLINE void fold_band(Fold fold, const Patches& patches, const PatchRow& own,
                            const Band& band) {
  const std::byte* src = band.src;
  std::byte* dst = band.dst;
  const Loop planes = band.planes;
  const std::int64_t taps = kTaps != 0 ? kTaps : patches.taps;
  const std::int64_t loaded = patches.loaded;
  const std::int64_t counts[] = {std::min(loaded, kWidth),
                                 std::max<std::int64_t>(loaded - kWidth, 0)};
  const auto load = [&](const std::byte* row, int i) RESPOOL_BODY {
    if constexpr (!kPartsAreCheap) return Whole<Floats, 2>{0}.template load<In>(row, i);
    return Partial<Floats>{counts[i]}.template load<In>(row + i * counts[0] * sizeof(In), 0);
  };
  for (std::int64_t i = 0; i < own.count; ++i) {
    const Patch patch = own.list[i];
    const auto entries = Entries<Fold, kTaps>::of(own.entries + i * patches.entry_bytes);
    for (std::int64_t r = 0; r < patch.repeats; ++r) {
      const std::byte* from = src + own.starts[i] + r * patch.src_advance;
      std::byte* to = dst + patch.dst_offset + r * patch.dst_advance;
      for (std::int64_t p = 0; p < planes.count;
           ++p, from += planes.src_stride, to += planes.dst_stride) {
        fold_patch<In, Out, kTaps>(fold, band, load, from, to, patch.stored, entries, taps);
      }
    }
  }
}

// Each count in `kUsualTaps` has a loop of its own, and any other count a general one.
template <class In, class Out, int... kUsualTaps, class Fold>
HWY_INLINE void fold_bands(Fold fold, const Block& block, const BandedFold& banded) {
  auto kernel = fold_band<In, Out, Fold, 0>;
  ((kernel = banded.patches.taps == kUsualTaps ? fold_band<In, Out, Fold, kUsualTaps> : kernel),
   ...);
  const PatchRow own = banded.patches.of(block);
  for (Band band(block, banded); band.next();) kernel(fold, banded.patches, own, band);
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
