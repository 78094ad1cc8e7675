// A block is cut into bands of rows, and each band into strips. A strip walks down its band: it
// folds each source row within its Patches, holds the last few results, and blends each output from
// those.
#include "kernels/filter/planes_strips.hpp"

#include "kernels/filter/planes_strips_simd.hpp"
#include "kernels/simd/walk.hpp"
#include "tables/arena.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::filter::RESPOOL_TARGET {
namespace {

// Neighbouring Patches in some rows of some planes.
struct PatchStrip {
  PatchRow patches{};
  std::int64_t loaded{};  // Elements in each load, if it is masked.
  const std::byte* src{};
  std::byte* dst{};
  Loop rows{};
  Loop planes{};
  std::int64_t write_ahead{};  // From what is written now to what should be prefetched, or 0.
};

// Walks `kVectors` Patches from the strip's `first`. Only a lone one may store a partial vector.
template <class Out, int kTaps, bool kMasks, int kVectors>
HWY_NOINLINE void walk_patches(const FilterCourse<kTaps>& course, const PatchStrip& given,
                               std::int64_t first) {
  using Results = hn::Vec<Floats>[kVectors];
  using In = std::conditional_t<std::is_integral_v<Out>, Out, float>;
  constexpr std::int64_t kEntryBytes = 2 * kTaps * kLanes<Bytes>;
  const PatchStrip strip = given;
  const std::byte* entries = strip.patches.entries + first * kEntryBytes;
  const std::int64_t stored =
      kVectors == 1 ? strip.patches.list[first].stored : kWidth * sizeof(Out);
  constexpr int kLoads = strip_loads(kTarget, kTaps);
  std::int64_t from[kVectors][kLoads];
  std::int64_t to[kVectors];
  // The places of all a Patch's taps, a few bits for each, so that they stay in one register.
  constexpr int kPlaceBits = 4;
  Places packed[kVectors];
  unrolled<kVectors>([&](int i) RESPOOL_BODY {
    std::copy_n(strip.patches.starts + (first + i) * kLoads, kLoads, from[i]);
    to[i] = strip.patches.list[first + i].dst_offset;
    packed[i] = hn::Zero(hn::DFromV<Places>{});
    unrolled<kTaps>([&](int t) RESPOOL_BODY {
      packed[i] = hn::Or(
          packed[i], hn::ShiftLeftSame(load_places(entries + i * kEntryBytes, t), kPlaceBits * t));
    });
  });
  for (std::int64_t p = 0; p < strip.planes.count; ++p) {
    const std::byte* src = strip.src + p * strip.planes.src_stride;
    std::int64_t offset = p * strip.planes.dst_stride;
    const auto produce = [&](std::int64_t source, Results& sums) RESPOOL_BODY {
      const std::byte* row = src + source * strip.rows.src_stride;
      if (kPartsAreCheap)
        Lookahead::at(row, from[0][0] + kFarAhead).template fetch<kVectors * kLine / 2>();
      unrolled<kVectors>([&](int i) RESPOOL_BODY {
        constexpr bool kIsPair = strip_window(kTarget) == 2;
        const auto load = [&](int which, int half) RESPOOL_BODY {
          const std::byte* window = row + from[i][which];
          return kMasks ? Partial<Floats>{strip.loaded}.load<In>(window, 0)
                        : Whole<Floats, 2>{0}.load<In>(window, half);
        };
        const std::byte* own = entries + i * kEntryBytes;
        Places places[kTaps] = {packed[i]};
        unrolled<kTaps - 1>(
            [&](int t) RESPOOL_BODY { places[t + 1] = hn::ShiftRight<kPlaceBits>(places[t]); });
        sums[i] = weigh_within<kTaps>(
            load(0, 0), load(kLoads - 1, kIsPair ? 1 : 0),
            [&](int t) RESPOOL_BODY { return kIsPair ? load_places(own, t) : places[t]; }, own);
      });
    };
    const auto consume = [&](const Results& results) RESPOOL_BODY {
      std::byte* row = strip.dst + offset;
      offset += strip.rows.dst_stride;
      if constexpr (std::is_integral_v<Out> && kVectors % 2 == 0) {
        // Packing two vectors takes as many instructions as packing one.
        unrolled<kVectors / 2>([&](int i) RESPOOL_BODY {
          const auto pair =
              hn::OrderedDemote2To(hn::ScalableTag<Out>{}, round_to<Out>(Floats{}, results[2 * i]),
                                   round_to<Out>(Floats{}, results[2 * i + 1]));
          split_parts<2>(pair, 2 * i, [&](auto half, int k) RESPOOL_BODY {
            store_up_to(half, row + to[k], stored);
          });
        });
      } else {
        unrolled<kVectors>([&](int i) RESPOOL_BODY {
          store_up_to(narrow<Out>(Floats{}, results[i]), row + to[i], stored);
        });
      }
      if (strip.write_ahead == 0) return;
      Lookahead::at(row, to[0] + strip.write_ahead)
          .template fetch<kVectors * kWidth * sizeof(Out)>();
    };
    walk<kVectors>(course, Weighted{}, strip.rows.count, produce, consume);
  }
}

// Walks the widest strip that the Patches from `first` to `end` fill, or else one Patch. Returns
// its width.
template <class Out, int kTaps, bool kMasks, int kVectors>
HWY_INLINE int walk_widest(const FilterCourse<kTaps>& course, const PatchStrip& strip,
                           std::int64_t first, std::int64_t end) {
  if constexpr (kVectors > 1) {
    constexpr int kNarrower = kVectors > 4 ? 4 : kVectors - 1;
    if (end - first < kVectors)
      return walk_widest<Out, kTaps, kMasks, kNarrower>(course, strip, first, end);
  }
  walk_patches<Out, kTaps, kMasks, kVectors>(course, strip, first);
  return kVectors;
}

template <class Out, int kTaps, bool kMasks>
void planes_strips(const Block& block, const PlanesStrips& params) {
  constexpr int kWidest = kRegisters / 2 / kTaps;
  constexpr std::int64_t kStoredBytes = kWidth * sizeof(Out);
  const PatchRow patches = params.patches.of(block);
  std::int64_t whole = patches.count;
  while (whole > 0 && patches.list[whole - 1].stored < kStoredBytes) --whole;
  const std::int64_t row_bytes = patches.count * kStoredBytes;
  // A band stays in the first-level cache while its strips take turns. If rows are too long for
  // that, it has as many as the prefetcher can follow. Small planes share a band.
  constexpr std::int64_t kBandBytes = 16 << 10;
  const std::int64_t band = std::max<std::int64_t>(kBandBytes / row_bytes, 32);
  // Each band folds its first source rows again, so a few rows too many make no band of their own.
  const std::int64_t bands = std::max<std::int64_t>((block.rows.count + band / 2) / band, 1);
  const std::int64_t rows = ceil_div(block.rows.count, bands);
  const std::int64_t planes = std::max<std::int64_t>(kBandBytes / row_bytes / block.rows.count, 1);
  // Prefetch further along a long row, or else the next band. A lone strip writes in order.
  std::int64_t ahead = row_bytes > kFarAhead ? kFarAhead : rows * block.rows.dst_stride;
  if (patches.count <= kWidest) ahead = std::min(ahead, 4 * kFarAhead);
  PatchStrip strip{patches,      params.patches.loaded,         {}, {}, block.rows,
                   block.planes, params.streams_dst ? ahead : 0};
  for (std::int64_t p = 0; p < block.planes.count; p += planes) {
    strip.planes.count = std::min(planes, block.planes.count - p);
    strip.src = block.src + p * block.planes.src_stride;
    auto course = FilterCourse<kTaps>::of(params.walked, *block.rows.range);
    for (std::int64_t y = 0; y < block.rows.count; y += rows) {
      if (y > 0) course.advance(rows);
      strip.rows.count = std::min(rows, block.rows.count - y);
      strip.dst = block.dst + p * block.planes.dst_stride + y * block.rows.dst_stride;
      for (std::int64_t i = 0; i < patches.count;)
        i += walk_widest<Out, kTaps, kMasks, kWidest>(course, strip, i, whole);
    }
  }
}

}  // namespace

Kernel<PlanesStrips> find(const PlanesStrips& params) {
  return find_typed<PlanesStrips>(params, [&]<class /*In*/, class Out>() {
    return find_taps<kStripTaps>(params.patches.taps, [&]<int kTaps>() {
      // AMD's cores prefetch nothing for a masked load, so float32 has a mask only if it needs one.
      constexpr bool kAlwaysMasks = kTarget.masks && !std::is_same_v<Out, float>;
      return params.patches.loaded < kWidth ? planes_strips<Out, kTaps, kTarget.masks>
                                            : planes_strips<Out, kTaps, kAlwaysMasks>;
    });
  });
}

}  // namespace respool::filter::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
