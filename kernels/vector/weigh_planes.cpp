// Interpolation of planes: a walk down strips of a few Patches.
#include "kernels/vector/weigh_planes.hpp"

#include "kernels/vector/walk.hpp"
#include "tables/arena.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

struct Access {
  bool masks;       // Its loads.
  bool prefetches;  // What it will write.
};

// Neighbouring Patches in some rows of some planes.
struct PatchStrip {
  const Patch* patches{};
  const std::int32_t* entries{};
  std::int64_t loaded{};  // Elements in each load, if it is masked.
  const std::byte* src{};
  std::byte* dst{};
  Loop rows{};
  Loop planes{};
  // From what is written now to what should be fetched.
  std::int64_t write_ahead{};
};

// Only a strip of one Patch may store a partial vector.
template <class Out, int kTaps, Access kAccess, int kVectors>
HWY_NOINLINE void walk_patches(const FilterCourse<kTaps>& course, const PatchStrip& given) {
  using Results = hn::Vec<Floats>[kVectors];
  const PatchStrip strip = given;
  const std::int64_t stored = strip.patches[0].stored;
  std::int64_t from[kVectors];
  std::int64_t to[kVectors];
  LaneNumbers lanes[kVectors];
  unrolled<kVectors>([&](int i) RESPOOL_BODY {
    lanes[i] = pack_lanes<kTaps>(strip.entries + i * 2 * kTaps * kWidth);
    from[i] = strip.patches[i].src_offset * std::int64_t{sizeof(float)};
    to[i] = strip.patches[i].dst_offset * std::int64_t{sizeof(Out)};
  });
  for (std::int64_t p = 0; p < strip.planes.count; ++p) {
    const std::byte* src = strip.src + p * strip.planes.src_stride;
    std::int64_t offset = p * strip.planes.dst_stride;
    const auto produce = [&](std::int64_t source, Results& sums) RESPOOL_BODY {
      const std::byte* row = src + source * strip.rows.src_stride;
      if constexpr (kPartsAreCheap) {
        Lookahead::at(row, from[0] + kFarAhead).template fetch<kVectors * kLine / 2>();
      }
      unrolled<kVectors>([&](int i) RESPOOL_BODY {
        sums[i] =
            weigh_within<kTaps>(PatchSources::usual<kAccess.masks>(row + from[i], strip.loaded),
                                lanes[i], strip.entries + i * 2 * kTaps * kWidth);
      });
    };
    const auto consume = [&](const Results& results) RESPOOL_BODY {
      std::byte* row = strip.dst + offset;
      offset += strip.rows.dst_stride;
      if (kVectors == 1 && stored < kWidth) {
        Part<Floats>{stored}.store<Out>({results[0]}, row + to[0]);
      } else {
        unrolled<kVectors>(
            [&](int i) RESPOOL_BODY { Whole<Floats, 1>{0}.store<Out>({results[i]}, row + to[i]); });
      }
      if (!kAccess.prefetches) return;
      Lookahead::at(row, to[0] + strip.write_ahead)
          .template fetch<kVectors * kWidth * sizeof(Out)>();
    };
    walk<kVectors>(course, Weighted{}, strip.rows.count, produce, consume);
  }
}

// Walks the widest strip that `whole` Patches fill, or one that is not whole. Returns its width.
template <class Out, int kTaps, Access kAccess, int kVectors>
HWY_INLINE int walk_widest(const FilterCourse<kTaps>& course, const PatchStrip& strip,
                           std::int64_t whole) {
  if constexpr (kVectors > 1) {
    constexpr int kNarrower = kVectors > 4 ? 4 : kVectors - 1;
    if (whole < kVectors) return walk_widest<Out, kTaps, kAccess, kNarrower>(course, strip, whole);
  }
  walk_patches<Out, kTaps, kAccess, kVectors>(course, strip);
  return kVectors;
}

template <class Out, int kTaps, Access kAccess>
void weigh_planes(const Block& block, const WeighPlanes& params) {
  constexpr int kWidest = kRegisters / 2 / kTaps;
  const Patches& patches = params.patches;
  const std::int64_t first = patches.first[block.columns.range->tile];
  const std::int64_t end = patches.first[block.columns.range->tile + 1];
  std::int64_t whole_end = end;
  while (whole_end > first && patches.list[whole_end - 1].stored < kWidth) --whole_end;
  const std::int64_t row_bytes = (end - first) * kWidth * std::int64_t{sizeof(Out)};
  // Strips take turns in a band that stays in the first-level cache, or else is 32 streams.
  constexpr std::int64_t kBandBytes = 16 << 10;
  const std::int64_t band = std::max<std::int64_t>(kBandBytes / row_bytes, 32);
  const std::int64_t rows = ceil_div(block.rows.count, ceil_div(block.rows.count, band));
  const std::int64_t planes = std::max<std::int64_t>(kBandBytes / row_bytes / block.rows.count, 1);
  PatchStrip strip{.loaded = patches.short_row != 0 ? patches.short_row : kWidth,
                   .rows = block.rows,
                   .planes = block.planes,
                   .write_ahead = row_bytes > kFarAhead ? kFarAhead : rows * block.rows.dst_stride};
  // A lone strip writes in order.
  if (end - first <= kWidest) strip.write_ahead = std::min(strip.write_ahead, 4 * kFarAhead);
  for (std::int64_t p = 0; p < block.planes.count; p += planes) {
    strip.planes.count = std::min(planes, block.planes.count - p);
    strip.src = block.src + p * block.planes.src_stride;
    auto course = FilterCourse<kTaps>::of(params.walked, *block.rows.range);
    for (std::int64_t y = 0; y < block.rows.count; y += rows) {
      if (y > 0) course.advance(rows);
      strip.rows.count = std::min(rows, block.rows.count - y);
      strip.dst = block.dst + p * block.planes.dst_stride + y * block.rows.dst_stride;
      for (std::int64_t i = first; i < end;) {
        strip.patches = patches.list + i;
        strip.entries = patches.vectors + i * patches.entries_per_patch;
        i += walk_widest<Out, kTaps, kAccess, kWidest>(course, strip, whole_end - i);
      }
    }
  }
}

}  // namespace

Kernel<WeighPlanes> find(const WeighPlanes& params) {
  if (params.in_order) return find_ring_walk(params);
  return FloatTypes::find(params.dst_type, [&]<class Out>() {
    return find_taps<kWalkedFilterTaps>(params.patches.taps, [&]<int kTaps>() {
      // Narrow types come from scratch, and wait for arithmetic, not memory.
      constexpr bool kStreams = std::is_same_v<Out, float>;
      const auto find_access = [&]<bool kMasks>() {
        return params.streams_dst
                   ? weigh_planes<Out, kTaps, Access{kMasks, kMayPrefetch && kStreams}>
                   : weigh_planes<Out, kTaps, Access{kMasks, false}>;
      };
      constexpr bool kMasksLongRows = kTarget.masks && !kStreams;
      return params.patches.short_row != 0 ? find_access.template operator()<kTarget.masks>()
                                           : find_access.template operator()<kMasksLongRows>();
    });
  });
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
