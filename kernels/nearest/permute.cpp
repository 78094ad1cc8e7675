// A long table goes along: each row runs through all the Patches, and is written in order. A short
// or periodic one goes down: each Patch keeps its places in a register, and serves a band of rows
// before the next starts. Either way, two rows with the same source share one permute.
#include "kernels/nearest/permute.hpp"

#include "kernels/nearest/rows_simd.hpp"
#include "kernels/simd/blocks.hpp"
#include "kernels/simd/prefetch.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::nearest::RESPOOL_TARGET {
namespace {

// A band has about this many bytes, so that it stays in the first-level cache between Patches.
constexpr std::int64_t kPermuteBandBytes = kIsNeon ? 16384 : 4096;

// Calls `body(copies, src, dst)` for each row, or for two that have the same source.
template <class Body>
HWY_INLINE void for_each_row(const Loop& rows, const std::byte* src, std::byte* dst,
                             const Body& body) {
  for (std::int64_t y = 0; y < rows.count; ++y) {
    const std::byte* from = src + rows.src_offset(y);
    std::byte* to = dst + y * rows.dst_stride;
    if (rows.picks != nullptr && y + 1 < rows.count && rows.picks[y + 1] == rows.picks[y]) {
      ++y;
      body(std::integral_constant<int, 2>{}, from, to);
    } else {
      body(std::integral_constant<int, 1>{}, from, to);
    }
  }
}

// `Lane` is what one place picks from a whole vector, or void for a byte of a 16-byte block.
template <std::int64_t kBytes, class Lane>
struct Permuter {
  using D = hn::CappedTag<std::uint8_t, kBytes>;
  using V = hn::Vec<D>;

  PatchRow patches;
  std::int64_t loaded_bytes;
  std::int64_t ahead;  // From a store to what should be prefetched, or 0.

  [[nodiscard]] HWY_INLINE V places(std::int64_t i) const {
    return hn::Load(D{}, elements<std::uint8_t>(patches.entries + i * kBytes));
  }

  [[nodiscard]] HWY_INLINE V pick(const std::byte* window, V where) const {
    const D d;
    if constexpr (!std::is_void_v<Lane>) {
      const hn::Repartition<Lane, D> lanes;
      // AMD's cores prefetch nothing for a masked load.
      if (kPartsAreCheap) prefetch(window, 2 * kFarAhead);
      const auto source = kPartsAreCheap ? load_bytes(lanes, window, loaded_bytes)
                                         : hn::LoadU(lanes, elements<Lane>(window));
      const auto indices = hn::IndicesFromVec(lanes, hn::BitCast(lanes, where));
      return hn::BitCast(d, hn::TableLookupLanes(source, indices));
    } else if constexpr (kPartsAreCheap) {
      const auto block = load_bytes(hn::Full128<std::uint8_t>{}, window, loaded_bytes);
      return hn::TableLookupBytes(hn::BroadcastBlock<0>(hn::ResizeBitCast(d, block)), where);
    } else {
      return hn::TableLookupBytes(hn::LoadDup128(d, elements<std::uint8_t>(window)), where);
    }
  }

  HWY_INLINE void put(V v, std::byte* to, int copies, std::int64_t stride,
                      std::int64_t bytes) const {
    for (int copy = 0; copy < copies; ++copy) {
      store_up_to(v, to + copy * stride, bytes);
      if (ahead != 0) prefetch(to, copy * stride + ahead);
    }
  }

  // Takes Patch i, with its repeats, down the rows.
  HWY_INLINE void go_down(std::int64_t i, const Loop& rows, const std::byte* src,
                          std::byte* dst) const {
    const Patch patch = patches.list[i];
    const V where = places(i);
    with_stored_bytes<kBytes>(patch.stored, [&](std::int64_t bytes) RESPOOL_BODY {
      for_each_row(rows, src + patches.starts[i], dst + patch.dst_offset,
                   [&](auto copies, const std::byte* from, std::byte* to) RESPOOL_BODY {
                     for (std::int64_t left = patch.repeats;;
                          from += patch.src_advance, to += patch.dst_advance) {
                       put(pick(from, where), to, copies, rows.dst_stride, bytes);
                       if (--left == 0) break;
                     }
                   });
    });
  }

  // The same for groups of `kCount` whole Patches that do not repeat, from i while they lie before
  // `end`. Returns the first Patch that is left.
  template <int kCount>
  HWY_INLINE std::int64_t go_down_together(std::int64_t i, std::int64_t end, const Loop& rows,
                                           const std::byte* src, std::byte* dst) const {
    for (; i + kCount <= end; i += kCount) {
      std::int64_t from[kCount];
      std::int64_t to[kCount];
      V where[kCount];
      unrolled<kCount>([&](int k) RESPOOL_BODY {
        from[k] = patches.starts[i + k];
        to[k] = patches.list[i + k].dst_offset;
        where[k] = places(i + k);
      });
      for_each_row(
          rows, src, dst, [&](auto copies, const std::byte* source, std::byte* row) RESPOOL_BODY {
            V picked[kCount];
            unrolled<kCount>([&](int k)
                                 RESPOOL_BODY { picked[k] = pick(source + from[k], where[k]); });
            unrolled<copies>([&](int copy) RESPOOL_BODY {
              std::byte* start = opaque(row + copy * rows.dst_stride);
              unrolled<kCount>([&](int k)
                                   RESPOOL_BODY { put(picked[k], start + to[k], 1, 0, kBytes); });
            });
          });
    }
    return i;
  }

  // Takes each row through all the Patches, of which the first `whole` store a whole vector.
  HWY_INLINE void go_along(std::int64_t whole, const Loop& rows, const std::byte* src,
                           std::byte* dst) const {
    for_each_row(rows, src, dst,
                 [&](auto copies, const std::byte* from, std::byte* to) RESPOOL_BODY {
                   const auto take = [&](std::int64_t i, std::int64_t bytes) RESPOOL_BODY {
                     put(pick(from + patches.starts[i], places(i)), to + patches.list[i].dst_offset,
                         copies, rows.dst_stride, bytes);
                   };
                   for (std::int64_t i = 0; i < whole; ++i) take(i, kBytes);
                   for (std::int64_t i = whole; i < patches.count; ++i)
                     take(i, patches.list[i].stored);
                 });
  }
};

template <std::int64_t kBytes, class Lane>
void permute(const Block& block, const Permute& params) {
  const Loop planes = block.planes;
  const PatchRow patches = params.patches.of(block);
  const std::int64_t fitting = std::max<std::int64_t>(
      kPermuteBandBytes / (block.columns.count * params.pixel_bytes) & -2, 2);
  const Permuter<kBytes, Lane> permuter{patches, params.patches.loaded * params.lane_bytes,
                                        params.streams_dst ? fitting * block.rows.dst_stride : 0};
  std::int64_t whole = patches.count;
  while (whole > 0 && patches.list[whole - 1].stored < kBytes) --whole;
  // A few Patches that go down together share the work of stepping from row to row. That pays on
  // short rows, and on all of NEON's, whose vectors would else each need an entry loaded.
  constexpr bool kMayGroup = kIsNeon || kTarget == kAvx2Vectors;
  const bool goes_together = kMayGroup && (kIsNeon || (whole == patches.count && whole <= 6)) &&
                             !params.periodic && block.rows.count >= 4;
  const bool goes_down = params.periodic || patches.count <= 2 || goes_together;
  const std::int64_t band = goes_down ? fitting : block.rows.count;
  for (std::int64_t p = 0; p < planes.count; ++p) {
    for (std::int64_t y = 0; y < block.rows.count; y += band) {
      Loop rows = block.rows;
      rows.count = std::min(band, rows.count - y);
      const std::byte* src = block.src + planes.src_offset(p);
      std::byte* dst = block.dst + p * planes.dst_stride + y * rows.dst_stride;
      if (rows.picks != nullptr) {
        rows.picks += y;
      } else {
        src += y * rows.src_stride;
      }
      if (!goes_down) {
        permuter.go_along(whole, rows, src, dst);
        continue;
      }
      std::int64_t i = 0;
      if constexpr (kMayGroup) {
        constexpr int kMany = kIsNeon ? 7 : 5;
        constexpr int kFew = kIsNeon ? 3 : 2;
        if (goes_together) {
          i = permuter.template go_down_together<kMany>(i, whole, rows, src, dst);
          i = permuter.template go_down_together<kFew>(i, whole, rows, src, dst);
        }
      }
      for (; i < patches.count; ++i) permuter.go_down(i, rows, src, dst);
    }
  }
}

// Four rows go through the Patches together. They share the table, and their waits for memory
// overlap.
template <std::int64_t kStored, std::int64_t kWindow, class Lane>
void permute_sparse(const Block& given, const PermuteSparse& params) {
  constexpr int kRows = 4;
  const hn::CappedTag<std::uint8_t, kStored> stored;
  const hn::CappedTag<std::uint8_t, kWindow> window;
  const hn::Repartition<Lane, decltype(window)> lanes;
  const Block block = given;
  const PatchRow patches = params.patches.of(block);
  const std::int64_t ahead = params.streams_dst ? kRows * block.rows.dst_stride : 0;
  for (std::int64_t p = 0; p < block.planes.count; ++p) {
    for (std::int64_t y = 0; y < block.rows.count; y += kRows) {
      const std::byte* src[kRows];
      std::byte* dst[kRows];
      list_picked_rows(block, p, y, src, dst);
      for (std::int64_t i = 0; i < patches.count; ++i) {
        const std::int64_t from = patches.starts[i];
        const std::int64_t to = patches.list[i].dst_offset;
        const auto places = hn::ResizeBitCast(
            lanes, hn::Load(stored, elements<std::uint8_t>(patches.entries) + i * kStored));
        with_stored_bytes<kStored>(patches.list[i].stored, [&](std::int64_t bytes) RESPOOL_BODY {
          unrolled<kRows>([&](int r) RESPOOL_BODY {
            auto picked =
                hn::BitCast(lanes, hn::LoadU(window, elements<std::uint8_t>(src[r] + from)));
            if constexpr (kWindow == kBlockBytes) {
              picked = hn::TableLookupBytes(picked, places);
            } else {
              picked = hn::TableLookupLanes(
                  picked, decltype(hn::IndicesFromVec(lanes, places)){places.raw});
            }
            store_up_to(hn::ResizeBitCast(stored, picked), dst[r] + to, bytes);
          });
        });
        // Hardware does not prefetch for rows that are written side by side.
        if (ahead != 0 && i % (kLine / kStored) == 0)
          unrolled<kRows>([&](int r) RESPOOL_BODY { prefetch(dst[r], to + ahead); });
      }
    }
  }
}

template <std::int64_t kBytes>
Kernel<Permute> find_permute([[maybe_unused]] const Permute& params) {
  if constexpr (kBytes > kBlockBytes) {
    if (params.window_bytes > kBlockBytes && params.lane_bytes == 4)
      return permute<kBytes, std::uint32_t>;
  }
  if constexpr (kBytes == 2 * kBlockBytes) {
    if (params.vector_bytes < kBytes) return permute<kBlockBytes, void>;
  }
  return permute<kBytes,
                 std::conditional_t<kTarget.byte_window == kBlockBytes, void, std::uint8_t>>;
}

}  // namespace

Kernel<Permute> find(const Permute& params) { return find_permute<kLanes<Bytes>>(params); }

Kernel<PermuteSparse> find([[maybe_unused]] const PermuteSparse& params) {
  constexpr std::int64_t kWhole = kLanes<Bytes>;
  if constexpr (kWhole > kBlockBytes) {
    const auto find_stored = [&]<class Lane>() -> Kernel<PermuteSparse> {
      return params.vector_bytes == kBlockBytes ? permute_sparse<kBlockBytes, kWhole, Lane>
                                                : permute_sparse<kWhole / 2, kWhole, Lane>;
    };
    if (params.lane_bytes == 4) return find_stored.template operator()<std::uint32_t>();
    if constexpr (kTarget.byte_window == kWhole)
      return find_stored.template operator()<std::uint8_t>();
  }
  return permute_sparse<kBlockBytes, kBlockBytes, std::uint8_t>;
}

}  // namespace respool::nearest::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
