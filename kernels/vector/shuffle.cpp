// Nearest within rows: one load and one permute for each vector.
#include "kernels/params/shuffle.hpp"

#include "kernels/vector/pieces.hpp"
#include "kernels/vector/prefetch.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

// A band's rows stay in the first-level cache from one Step to the next.
constexpr std::int64_t kShuffleBandBytes = kIsNeon ? 16384 : 4096;

// The Steps of a tile. `Lane` is what one index picks, or void for the bytes of a 16-byte block.
template <std::int64_t kBytes, class Lane>
struct Shuffler {
  using D = hn::CappedTag<std::uint8_t, kBytes>;
  using V = hn::Vec<D>;

  const Step* steps;
  const std::int32_t* windows;
  const std::byte* vectors;
  std::int64_t count;
  std::int64_t loaded;
  std::int64_t ahead;

  [[nodiscard]] HWY_INLINE V entry(std::int64_t s) const {
    return hn::Load(D{}, elements<std::uint8_t>(vectors + s * kBytes));
  }

  [[nodiscard]] HWY_INLINE V pick(const std::byte* window, V where) const {
    const D d;
    if constexpr (std::is_void_v<Lane>) {
      if (kPartsAreCheap && loaded < 16) {
        const auto part = load_bytes(hn::Full128<std::uint8_t>{}, window, loaded);
        return hn::TableLookupBytes(hn::BroadcastBlock<0>(hn::ResizeBitCast(d, part)), where);
      }
      return hn::TableLookupBytes(hn::LoadDup128(d, elements<std::uint8_t>(window)), where);
    } else {
      const hn::Repartition<Lane, D> lanes;
      if (kPartsAreCheap) prefetch(window, 2 * kFarAhead);
      const auto source = kPartsAreCheap ? load_bytes(lanes, window, loaded)
                                         : hn::LoadU(lanes, elements<Lane>(window));
      const auto indices = hn::IndicesFromVec(lanes, hn::BitCast(lanes, where));
      return hn::BitCast(d, hn::TableLookupLanes(source, indices));
    }
  }

  // Stores to `kRows` rows, `stride` apart.
  template <int kRows, bool kWhole>
  HWY_INLINE void put(V v, std::byte* to, std::int64_t stride, std::int64_t bytes) const {
    for (int row = 0; row < kRows; ++row) {
      if constexpr (kWhole) {
        hn::StoreU(v, D{}, elements<std::uint8_t>(to + row * stride));
      } else {
        store_bytes(v, to + row * stride, bytes);
      }
      if (ahead != 0) prefetch(to, row * stride + ahead);
    }
  }

  // Calls `body(rows, src, dst)` for each row, or for two that have the same source.
  template <class Body>
  static HWY_INLINE void for_rows(const Loop& rows, const std::byte* src, std::byte* dst,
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

  // For a few Steps, which may repeat: each goes down all the rows.
  template <bool kWhole>
  HWY_INLINE void go_down(std::int64_t s, const Loop& rows, const std::byte* src,
                          std::byte* dst) const {
    const Step step = steps[s];
    const V where = entry(s);
    for_rows(rows, src + windows[s], dst + step.dst_offset,
             [&](auto copies, const std::byte* from, std::byte* to) RESPOOL_BODY {
               for (std::int64_t left = step.repeats;;
                    from += step.src_advance, to += step.dst_advance) {
                 put<copies, kWhole>(pick(from, where), to, rows.dst_stride, step.bytes);
                 if (--left == 0) break;
               }
             });
  }

  // The same for `kSteps` whole ones that do not repeat.
  template <int kSteps>
  HWY_INLINE void go_down_together(std::int64_t s, const Loop& rows, const std::byte* src,
                                   std::byte* dst) const {
    std::int64_t from[kSteps];
    std::int64_t to[kSteps];
    V where[kSteps];
    unrolled<kSteps>([&](int i) RESPOOL_BODY {
      from[i] = windows[s + i];
      to[i] = steps[s + i].dst_offset;
      where[i] = entry(s + i);
    });
    for_rows(
        rows, src, dst, [&](auto copies, const std::byte* source, std::byte* row) RESPOOL_BODY {
          V picked[kSteps];
          unrolled<kSteps>([&](int i)
                               RESPOOL_BODY { picked[i] = pick(source + from[i], where[i]); });
          unrolled<copies>([&](int copy) RESPOOL_BODY {
            std::byte* start = opaque(row + copy * rows.dst_stride);
            unrolled<kSteps>([&](int i)
                                 RESPOOL_BODY { put<1, true>(picked[i], start + to[i], 0, 0); });
          });
        });
  }

  // For many Steps: each row goes through them all. The first `whole` store a whole vector.
  HWY_INLINE void go_along(std::int64_t whole, const Loop& rows, const std::byte* src,
                           std::byte* dst) const {
    for_rows(rows, src, dst, [&](auto copies, const std::byte* from, std::byte* to) RESPOOL_BODY {
      std::int64_t s = 0;
      for (; s < whole; ++s) {
        put<copies, true>(pick(from + windows[s], entry(s)), to + steps[s].dst_offset,
                          rows.dst_stride, 0);
      }
      for (; s < count; ++s) {
        put<copies, false>(pick(from + windows[s], entry(s)), to + steps[s].dst_offset,
                           rows.dst_stride, steps[s].bytes);
      }
    });
  }
};

template <std::int64_t kBytes, class Lane>
void shuffle(const Block& block, const Shuffle& params) {
  const Steps& table = params.steps;
  const Loop planes = block.planes;
  const std::int64_t first = table.first_step[block.columns.range->tile];
  const std::int64_t count = table.first_step[block.columns.range->tile + 1] - first;
  const std::int64_t fitting = std::max<std::int64_t>(
      kShuffleBandBytes / (block.columns.count * params.pixel_bytes) & -2, 2);
  const Shuffler<kBytes, Lane> shuffler{table.steps + first,
                                        table.windows + first,
                                        table.vectors + first * kBytes,
                                        count,
                                        params.loaded_bytes,
                                        params.streams_dst ? fitting * block.rows.dst_stride : 0};
  // NEON's vectors are too short to be worth a table entry each.
  const bool goes_together = kIsNeon && !table.periodic && block.rows.count >= 4;
  const bool goes_down = table.periodic || count <= 2 || goes_together;
  const std::int64_t band = goes_down ? fitting : block.rows.count;
  std::int64_t whole = count;
  while (whole > 0 && shuffler.steps[whole - 1].bytes < kBytes) --whole;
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
        shuffler.go_along(whole, rows, src, dst);
        continue;
      }
      std::int64_t s = 0;
      if constexpr (kIsNeon) {
        for (; goes_together && s + 7 <= whole; s += 7)
          shuffler.template go_down_together<7>(s, rows, src, dst);
        for (; goes_together && s + 3 <= whole; s += 3)
          shuffler.template go_down_together<3>(s, rows, src, dst);
      }
      for (; s < whole; ++s) shuffler.template go_down<true>(s, rows, src, dst);
      for (; s < count; ++s) shuffler.template go_down<false>(s, rows, src, dst);
    }
  }
}

template <std::int64_t kBytes>
Kernel<Shuffle> find_in_width(const StepFormat& format) {
  if constexpr (kBytes > 16) {
    if (format.vector_bytes < kBytes) return find_in_width<kBytes / 2>(format);
    if constexpr (kTarget.byte_window > 16) {
      if (format.lane_bytes == 1 && format.window_bytes > 16) return shuffle<kBytes, std::uint8_t>;
    }
    if (format.window_bytes > 16) return shuffle<kBytes, std::uint32_t>;
  }
  return shuffle<kBytes, void>;
}

}  // namespace

Kernel<Shuffle> find(const Shuffle& params) {
  const StepFormat& format = params.steps.format;
  const bool suits_avx2 = format.vector_bytes <= 32 && params.loaded_bytes == format.window_bytes &&
                          (format.window_bytes == 16 || format.lane_bytes == 4);
  if (const auto narrower = find_narrower(params, suits_avx2)) return narrower;
  return find_in_width<kLanes<Bytes>>(format);
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
