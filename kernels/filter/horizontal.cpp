// A few rows go through the Patches together, so each load of a tap's places and weights serves
// them all. For each tap, a row loads a window, permutes it, and adds the product to its sum.
#include "kernels/filter/horizontal.hpp"

#include "kernels/simd/patch_bands.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::filter::RESPOOL_TARGET {
namespace {

// One tap of a Patch, for `kPerVector` rows that each fill a part of the vector.
template <int kPerVector>
HWY_INLINE hn::Vec<Bytes> pick_tap(const std::byte* const* rows, std::int64_t start,
                                   hn::Vec<Bytes> places) {
  if constexpr (kTarget.masks) {
    const hn::ScalableTag<std::uint32_t> d;
    const auto window = hn::LoadU(d, elements<std::uint32_t>(rows[0] + start));
    const auto indices = hn::IndicesFromVec(d, hn::BitCast(d, places));
    return hn::BitCast(Bytes{}, hn::TableLookupLanes(window, indices));
  } else if constexpr (kPerVector == 1) {
    return hn::TableLookupBytes(hn::LoadDup128(Bytes{}, elements<std::uint8_t>(rows[0] + start)),
                                places);
  } else {
    return hn::TableLookupBytes(
        load_parts(Bytes{}, [&](int r) RESPOOL_BODY { return rows[r] + start; }), places);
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

template <class T, int kTaps, int kPerVector, int kRows>
HWY_NOINLINE void weigh_within_rows(const Block& block, std::int64_t y, const Horizontal& params) {
  constexpr int kVectors = kRows / kPerVector;
  constexpr std::int64_t kBytes = kLanes<Bytes> / kPerVector;
  const hn::ScalableTag<T> d;
  const std::int64_t taps = kTaps != 0 ? kTaps : params.patches.taps;
  const std::int64_t ahead = params.streams_dst ? kRows * block.rows.dst_stride : 0;
  const std::byte* src[kRows];
  std::byte* dst[kRows];
  list_rows(block, y, src, dst);
  PatchRow own = params.patches.of(block);
  for (const Patch& patch : std::span(own.list, own.count)) {
    const auto load = [&](std::int64_t i) RESPOOL_BODY {
      const auto* bytes = elements<std::uint8_t>(own.entries + i * kBytes);
      return kPerVector == 1 ? hn::Load(Bytes{}, bytes) : hn::LoadDup128(Bytes{}, bytes);
    };
    // A fixed count of entries stays in registers while the Patch repeats.
    hn::Vec<Bytes> held[2 * kTaps + 1];
    std::int64_t starts[kTaps + 1];
    unrolled<2 * kTaps>([&](int i) RESPOOL_BODY { held[i] = load(i); });
    unrolled<kTaps>([&](int t) RESPOOL_BODY { starts[t] = own.starts[t]; });
    const auto entry = [&](std::int64_t i) RESPOOL_BODY { return kTaps != 0 ? held[i] : load(i); };
    // Makes the Patch for `kCount` vectors of rows, whose sources lie `shift` bytes further on.
    const auto make = [&]<int kCount>(const std::byte* const* from, std::int64_t shift,
                                      std::byte* const* to, std::int64_t offset,
                                      std::int64_t stored) RESPOOL_BODY {
      hn::Vec<decltype(d)> sums[kCount];
      const auto add = [&](std::int64_t t, bool is_first) RESPOOL_BODY {
        const std::int64_t start = shift + (kTaps != 0 ? starts[t] : own.starts[t]);
        const auto weights = hn::BitCast(d, entry(2 * t + 1));
        unrolled<kCount>([&](int i) RESPOOL_BODY {
          const auto tap =
              hn::BitCast(d, pick_tap<kPerVector>(from + i * kPerVector, start, entry(2 * t)));
          sums[i] = is_first ? hn::Mul(tap, weights) : add_product(sums[i], tap, weights);
        });
      };
      add(0, true);
      for_later_taps<kTaps>(taps, [&](std::int64_t t) RESPOOL_BODY { add(t, false); });
      with_stored_bytes<kBytes>(stored, [&](std::int64_t bytes) RESPOOL_BODY {
        unrolled<kCount>([&](int i) RESPOOL_BODY {
          split_parts<kPerVector>(sums[i], i * kPerVector, [&](auto part, int r) RESPOOL_BODY {
            store_up_to(part, to[r] + offset, bytes);
          });
        });
      });
    };
    const std::int64_t offset = patch.dst_offset;
    if (HWY_LIKELY(patch.repeats == 1)) {
      make.template operator()<kVectors>(src, 0, dst, offset, patch.stored);
      // Hardware does not prefetch for rows that are written side by side.
      if (ahead != 0)
        unrolled<kRows>([&](int r) RESPOOL_BODY { prefetch(dst[r], offset + ahead); });
    } else {
      // Its repeats are all whole, and go along one vector of rows at a time, in order.
      const Patch run = patch;
      HWY_UNROLL(1)
      for (std::int64_t first = y; first < y + kRows; first += kPerVector) {
        const std::byte* from[kPerVector];
        std::byte* to[kPerVector];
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

template <class T, int kTaps, int kPerVector>
void horizontal(const Block& block, const Horizontal& params) {
  std::int64_t y = 0;
  if constexpr (constexpr int kMost = most_horizontal_rows(kTarget);
                kMost > kHorizontalRows && kTaps != 0) {
    for (; y + kMost <= block.rows.count; y += kMost)
      weigh_within_rows<T, kTaps, kPerVector, kMost>(block, y, params);
  }
  for (; y + kHorizontalRows / 2 < block.rows.count; y += kHorizontalRows) {
    weigh_within_rows<T, kTaps, kPerVector, kHorizontalRows>(block, y, params);
  }
  for (; y < block.rows.count; y += kPerVector)
    weigh_within_rows<T, 0, kPerVector, kPerVector>(block, y, params);
}

template <class T, int kPerVector = 1>
Kernel<Horizontal> find_horizontal([[maybe_unused]] const Horizontal& params) {
  if constexpr (kTarget == kAvx2Vectors && kPerVector == 1) {
    if (params.two_rows) return find_horizontal<T, 2>(params);
  }
  if constexpr (kTarget.specialised && std::is_same_v<T, float>) {
    if (params.patches.taps == 2) return horizontal<T, 2, kPerVector>;
    if (params.patches.taps == 3) return horizontal<T, 3, kPerVector>;
    if (params.patches.taps == 4) return horizontal<T, 4, kPerVector>;
    if (params.patches.taps == 6) return horizontal<T, 6, kPerVector>;
  }
  return horizontal<T, 0, kPerVector>;
}

}  // namespace

Kernel<Horizontal> find(const Horizontal& params) {
  return find_typed<Horizontal>(
      params, [&]<class T, class /*Out*/>() { return find_horizontal<T>(params); });
}

}  // namespace respool::filter::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
