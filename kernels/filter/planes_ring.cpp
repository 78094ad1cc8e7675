// The kernel of PlanesRing. The ring has room for two source rows that were folded within their
// Patches. Each output row blends those two. A new source row is folded in the same loop that
// writes the first output row to need it, so that its arithmetic hides behind the stores.
#include "kernels/filter/planes_strips_simd.hpp"
#include "kernels/simd/walk.hpp"
#include "tables/arena.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::filter::RESPOOL_TARGET {
namespace {

// The ring and the entries of its Patches, which take twice its room, should stay in the
// first-level cache. So longer rows are taken in parts.
constexpr std::int64_t kLongestRingRow = 1024;
constexpr std::int64_t kRingEntryBytes = 4 * kLanes<Bytes>;

// Takes one plane through these Patches. The first `adjacent` are whole, and lie side by side.
template <class T, int kLoads>
HWY_INLINE void walk_ring(FilterCourse<2> course, const PatchRow patches, std::int64_t adjacent,
                          const Loop& rows, const std::byte* src, std::byte* dst, bool prefetches) {
  const Floats d;
  HWY_ALIGN float ring[2][kLongestRingRow];
  const std::int64_t ahead =
      rows_ahead(4 * kFarAhead, patches.count * kWidth * sizeof(T), rows.dst_stride);
  const auto produce = [&](const std::byte* row, std::int64_t i, float* kept) RESPOOL_BODY {
    const std::byte* from = row + patches.starts[i * kLoads];
    if (kPartsAreCheap) prefetch(from, 2 * kFarAhead);
    // Four narrower Patches of a row that grows read about one line.
    if (!kPartsAreCheap && i % 4 == 0) prefetch(from, 2 * rows.src_stride);
    const std::byte* second = row + patches.starts[i * kLoads + kLoads - 1];
    const Whole<Floats, 2> window{0};
    const std::byte* entries = patches.entries + i * kRingEntryBytes;
    const auto sum = weigh_within<2>(
        window.load<T>(from, 0), window.load<T>(second, strip_window(kTarget) - 1),
        [&](int t) RESPOOL_BODY { return load_places(entries, t); }, entries);
    hn::Store(sum, d, kept + i * kWidth);
    return sum;
  };
  const auto write = [&](std::byte* row, const float* older, const auto& newer) RESPOOL_BODY {
    const float weights[] = {course.weight(0), course.weight(1)};
    const auto blend = [&](std::int64_t i) RESPOOL_BODY {
      return Weighted{}.add(Weighted{}.start(hn::Load(d, older + i * kWidth), weights[0]), newer(i),
                            weights[1]);
    };
    std::byte* first = row + patches.list[0].dst_offset;
    std::int64_t i = 0;
    for (; i + 4 <= adjacent; i += 4) {
      const Whole<Floats, 4> piece{i * kWidth};
      hn::Vec<Floats> sums[4];
      unrolled<4>([&](int next) RESPOOL_BODY { sums[next] = blend(i + next); });
      piece.store<T>(sums, first);
      if (prefetches) prefetch_piece<T>(d, piece, first, ahead);
    }
    for (; i < patches.count; ++i) {
      std::byte* to = row + patches.list[i].dst_offset;
      store_up_to(narrow<T>(d, blend(i)), to, patches.list[i].stored);
      if (prefetches) prefetch(to, ahead);
    }
  };
  std::int64_t held = -1;  // The last turn of the walk that is in the ring.
  for (std::int64_t y = 0; y < rows.count; ++y) {
    if (y > 0) course.advance();
    const std::int64_t last = course.last_turn();
    const auto source = [&](std::int64_t turn)
                            RESPOOL_BODY { return src + course.source(turn) * rows.src_stride; };
    float* older = ring[(last - 1) & 1];
    float* newer = ring[last & 1];
    for (std::int64_t i = 0; held < last - 1 && i < patches.count; ++i)
      produce(source(last - 1), i, older);
    if (held < last) {
      write(dst + y * rows.dst_stride, older, [&, row = source(last)](std::int64_t i) RESPOOL_BODY {
        return produce(row, i, newer);
      });
    } else {
      write(dst + y * rows.dst_stride, older,
            [&](std::int64_t i) RESPOOL_BODY { return hn::Load(d, newer + i * kWidth); });
    }
    held = last;
  }
}

template <class T, int kLoads>
void planes_ring(const Block& given, const PlanesRing& params) {
  constexpr std::int64_t kStoredBytes = kWidth * sizeof(T);
  const Block block = given;
  const PatchRow all = params.patches.of(block);
  const std::int64_t share = ceil_div(all.count, ceil_div(all.count, kLongestRingRow / kWidth));
  for (std::int64_t i = 0; i < all.count; i += share) {
    const PatchRow part{std::min(all.count - i, share), all.list + i, all.starts + i * kLoads,
                        all.entries + i * kRingEntryBytes};
    std::int64_t adjacent = 0;
    while (adjacent < part.count && part.list[adjacent].stored == kStoredBytes &&
           part.list[adjacent].dst_offset == part.list[0].dst_offset + adjacent * kStoredBytes) {
      ++adjacent;
    }
    for (std::int64_t p = 0; p < block.planes.count; ++p) {
      walk_ring<T, kLoads>(FilterCourse<2>::of(params.walked, *block.rows.range), part, adjacent,
                           block.rows, block.src + p * block.planes.src_stride,
                           block.dst + p * block.planes.dst_stride, params.streams_dst);
    }
  }
}

}  // namespace

Kernel<PlanesRing> find(const PlanesRing& params) {
  return find_typed<PlanesRing>(params, [&]<class T, class /*Out*/>() {
    constexpr int kMostLoads = may_load_each_tap(kTarget) && std::is_same_v<T, float> ? 2 : 1;
    return params.patches.loads == 2 ? planes_ring<T, kMostLoads> : planes_ring<T, 1>;
  });
}

}  // namespace respool::filter::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
