// A few rows go through the Patches together, so each load of a tap's places and weights serves
// them all. For each tap, a row loads a window, permutes it, and adds the product to its sum.
#include "kernels/filter/horizontal.hpp"

#include "kernels/simd/patch_bands.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::filter::RESPOOL_TARGET {
namespace {

// One tap of a Patch, from a window that is a whole vector or else one block.
template <bool kWholeWindow>
HWY_INLINE hn::Vec<Bytes> pick_tap(const std::byte* window, hn::Vec<Bytes> places) {
  if constexpr (kWholeWindow) {
    const hn::ScalableTag<std::uint32_t> d;
    const auto indices = hn::IndicesFromVec(d, hn::BitCast(d, places));
    return hn::BitCast(
        Bytes{}, hn::TableLookupLanes(hn::LoadU(d, elements<std::uint32_t>(window)), indices));
  } else {
    return hn::TableLookupBytes(hn::LoadDup128(Bytes{}, elements<std::uint8_t>(window)), places);
  }
}

// The rows from row y. If the block ends first, its last row takes the spare places.
template <int kRows>
HWY_INLINE void list_rows(const Block& block, std::int64_t y, const std::byte* (&src)[kRows],
                          std::byte* (&dst)[kRows]) {
  unrolled<kRows>([&](int r) RESPOOL_BODY {
    const std::int64_t row = std::min(y + r, block.rows.count - 1);
    src[r] = block.src + row * block.rows.src_stride;
    dst[r] = block.dst + row * block.rows.dst_stride;
  });
}

template <class T, int kTaps, bool kWholeWindow, int kRows>
HWY_NOINLINE void weigh_within_rows(const Block& block, std::int64_t y, const Horizontal& params) {
  constexpr std::int64_t kBytes = kLanes<Bytes>;
  const hn::ScalableTag<T> d;
  const std::int64_t taps = kTaps != 0 ? kTaps : params.patches.taps;
  const std::int64_t ahead = params.streams_dst ? kRows * block.rows.dst_stride : 0;
  const std::byte* src[kRows];
  std::byte* dst[kRows];
  list_rows(block, y, src, dst);
  PatchRow own = params.patches.of(block);
  for (const Patch& patch : std::span(own.list, own.count)) {
    const auto load = [&](std::int64_t i) RESPOOL_BODY {
      return hn::Load(Bytes{}, elements<std::uint8_t>(own.entries + i * kBytes));
    };
    // A fixed count of entries stays in registers while the Patch repeats.
    hn::Vec<Bytes> held[2 * kTaps + 1];
    std::int64_t starts[kTaps + 1];
    unrolled<2 * kTaps>([&](int i) RESPOOL_BODY { held[i] = load(i); });
    unrolled<kTaps>([&](int t) RESPOOL_BODY { starts[t] = own.starts[t]; });
    const auto entry = [&](std::int64_t i) RESPOOL_BODY { return kTaps != 0 ? held[i] : load(i); };
    // Makes the Patch for `kCount` rows, whose sources lie `shift` bytes further on.
    const auto make = [&]<int kCount>(const std::byte* const* from, std::int64_t shift,
                                      std::byte* const* to, std::int64_t offset,
                                      std::int64_t stored) RESPOOL_BODY {
      hn::Vec<decltype(d)> sums[kCount];
      const auto add = [&](std::int64_t t, bool is_first) RESPOOL_BODY {
        const std::int64_t start = shift + (kTaps != 0 ? starts[t] : own.starts[t]);
        const auto weights = hn::BitCast(d, entry(2 * t + 1));
        unrolled<kCount>([&](int i) RESPOOL_BODY {
          const auto tap = hn::BitCast(d, pick_tap<kWholeWindow>(from[i] + start, entry(2 * t)));
          sums[i] = is_first ? hn::Mul(tap, weights) : add_product(sums[i], tap, weights);
        });
      };
      add(0, true);
      for_later_taps<kTaps>(taps, [&](std::int64_t t) RESPOOL_BODY { add(t, false); });
      with_stored_bytes<kBytes>(stored, [&](std::int64_t bytes) RESPOOL_BODY {
        unrolled<kCount>([&](int i) RESPOOL_BODY { store_up_to(sums[i], to[i] + offset, bytes); });
      });
    };
    const std::int64_t offset = patch.dst_offset;
    if (HWY_LIKELY(patch.repeats == 1)) {
      make.template operator()<kRows>(src, 0, dst, offset, patch.stored);
      // Hardware does not prefetch for rows that are written side by side.
      if (ahead != 0)
        unrolled<kRows>([&](int r) RESPOOL_BODY { prefetch(dst[r], offset + ahead); });
    } else {
      // Its repeats are all whole, and go along one row at a time, in order.
      const Patch run = patch;
      HWY_UNROLL(1)
      for (std::int64_t first = y; first < y + kRows; ++first) {
        const std::byte* from[1];
        std::byte* to[1];
        list_rows(block, first, from, to);
        for (std::int64_t r = 0; r < run.repeats; ++r) {
          make.template operator()<1>(from, r * run.src_advance, to, offset + r * run.dst_advance,
                                      kBytes);
        }
      }
    }
    own.starts += taps;
    own.entries += 2 * taps * kBytes;
  }
}

template <class T, int kTaps, bool kWholeWindow>
void horizontal(const Block& block, const Horizontal& params) {
  std::int64_t y = 0;
  if constexpr (constexpr int kMost = most_horizontal_rows(kTarget);
                kMost > kHorizontalRows && kTaps != 0) {
    for (; y + kMost <= block.rows.count; y += kMost)
      weigh_within_rows<T, kTaps, kWholeWindow, kMost>(block, y, params);
  }
  for (; y + kHorizontalRows / 2 < block.rows.count; y += kHorizontalRows) {
    weigh_within_rows<T, kTaps, kWholeWindow, kHorizontalRows>(block, y, params);
  }
  for (; y < block.rows.count; ++y) weigh_within_rows<T, 0, kWholeWindow, 1>(block, y, params);
}

template <class T, bool kWholeWindow = kTarget.masks>
Kernel<Horizontal> find_horizontal([[maybe_unused]] const Horizontal& params) {
  if constexpr (kTarget == kAvx2Vectors && !kWholeWindow) {
    if (params.whole_window) return find_horizontal<T, true>(params);
  }
  if constexpr (kTarget.specialised && std::is_same_v<T, float>) {
    if (params.patches.taps == 2) return horizontal<T, 2, kWholeWindow>;
    if (params.patches.taps == 3) return horizontal<T, 3, kWholeWindow>;
    if (params.patches.taps == 4) return horizontal<T, 4, kWholeWindow>;
    if (params.patches.taps == 6) return horizontal<T, 6, kWholeWindow>;
  }
  return horizontal<T, 0, kWholeWindow>;
}

}  // namespace

Kernel<Horizontal> find(const Horizontal& params) {
  return find_typed<Horizontal>(
      params, [&]<class T, class /*Out*/>() { return find_horizontal<T>(params); });
}

}  // namespace respool::filter::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
