// Interpolation of planes: a walk down strips of a few Patches.
#include "kernels/params/weigh_planes.hpp"

#include "kernels/vector/walk.hpp"
#include "tables/arena.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

// Neighbouring Patches in some rows of some planes.
struct PatchStrip {
  const Patch* patches{};
  const std::int32_t* entries{};
  std::int64_t loaded{};  // Elements in each load, on a target with masks.
  const std::byte* src{};
  std::byte* dst{};
  Loop rows{};
  Loop planes{};
  // From what is written now to what should be fetched.
  std::ptrdiff_t write_ahead{};
};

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

template <int kTaps>
HWY_INLINE hn::Vec<Floats> weigh_within(const std::byte* src, std::int64_t loaded,
                                        [[maybe_unused]] LaneNumbers packed,
                                        const std::int32_t* entries) {
  const Floats d;
  const hn::RebindToSigned<Floats> ints;
  const auto first = kPartsAreCheap ? Part<Floats>{loaded}.load<float>(src, 0)
                                    : Whole<Floats, 1>{0}.load<float>(src, 0);
  hn::Vec<Floats> sum;
  unrolled<kTaps>([&](int t) RESPOOL_BODY {
    const auto weights = hn::BitCast(d, hn::Load(ints, entries + (2 * t + 1) * kWidth));
    hn::Vec<Floats> tap;
    if constexpr (loaded_vectors(kTarget) == 1) {
      // The wide permutes read only the low bits of each lane.
      tap = hn::TableLookupLanes(first, decltype(hn::IndicesFromVec(d, packed)){packed.raw});
      packed = hn::ShiftRight<8>(packed);
    } else {
      const auto lanes = hn::IndicesFromVec(d, hn::Load(ints, entries + 2 * t * kWidth));
      tap = hn::TwoTablesLookupLanes(d, first, Whole<Floats, 2>{0}.load<float>(src, 1), lanes);
    }
    sum = t == 0 ? hn::Mul(tap, weights) : hn::MulAdd(tap, weights, sum);
  });
  return sum;
}

// Only a strip of one Patch may store a partial vector.
template <class Out, int kTaps, bool kPrefetches, int kVectors>
HWY_NOINLINE void walk_patches(const FilterCourse<kTaps>& course, const PatchStrip& given) {
  using Results = hn::Vec<Floats>[kVectors];
  const PatchStrip strip = given;
  const std::int64_t stored = strip.patches[0].stored;
  std::ptrdiff_t from[kVectors];
  std::ptrdiff_t to[kVectors];
  LaneNumbers lanes[kVectors];
  unrolled<kVectors>([&](int i) RESPOOL_BODY {
    lanes[i] = pack_lanes<kTaps>(strip.entries + i * 2 * kTaps * kWidth);
    from[i] = strip.patches[i].src_offset * std::ptrdiff_t{sizeof(float)};
    to[i] = strip.patches[i].dst_offset * std::ptrdiff_t{sizeof(Out)};
  });
  for (std::int64_t p = 0; p < strip.planes.count; ++p) {
    const std::byte* src = strip.src + p * strip.planes.src_stride;
    std::ptrdiff_t offset = p * strip.planes.dst_stride;
    const auto produce = [&](std::int64_t source, Results& sums) RESPOOL_BODY {
      const std::byte* row = src + source * strip.rows.src_stride;
      if constexpr (kPartsAreCheap) {
        Lookahead::at(row, from[0] + kFarAhead).template fetch<kVectors * kLine / 2>();
      }
      unrolled<kVectors>([&](int i) RESPOOL_BODY {
        sums[i] = weigh_within<kTaps>(row + from[i], strip.loaded, lanes[i],
                                      strip.entries + i * 2 * kTaps * kWidth);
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
      if (!kPrefetches) return;
      Lookahead::at(row, to[0] + strip.write_ahead)
          .template fetch<kVectors * kWidth * sizeof(Out)>();
    };
    walk<kVectors>(course, Weighted{}, strip.rows.count, produce, consume);
  }
}

// Walks the widest strip that `whole` Patches fill, or one that is not whole. Returns its width.
template <class Out, int kTaps, bool kPrefetches, int kVectors>
HWY_INLINE int walk_widest(const FilterCourse<kTaps>& course, const PatchStrip& strip,
                           std::int64_t whole) {
  if constexpr (kVectors > 1) {
    constexpr int kNarrower = kVectors > 4 ? 4 : kVectors - 1;
    if (whole < kVectors)
      return walk_widest<Out, kTaps, kPrefetches, kNarrower>(course, strip, whole);
  }
  walk_patches<Out, kTaps, kPrefetches, kVectors>(course, strip);
  return kVectors;
}

template <class Out, int kTaps, bool kPrefetches>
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
        i += walk_widest<Out, kTaps, kPrefetches, kWidest>(course, strip, whole_end - i);
      }
    }
  }
}

constexpr std::int64_t kMostRingPatches = 2048 / kWidth;

// The walk for rows too wide for registers. The last two sources lie in a ring, and a new one is
// made in the loop that writes the first output row to need it.
template <class Out>
class RingWalk {
 public:
  HWY_INLINE RingWalk(const WeighPlanes& params, std::int64_t first, std::int64_t count)
      : patches_(params.patches.list + first),
        entries_(params.patches.vectors + first * kEntries),
        count_(count),
        loaded_(params.patches.short_row != 0 ? params.patches.short_row : kWidth),
        prefetches_(params.streams_dst) {}

  HWY_INLINE void run(FilterCourse<2> course, const Loop& rows, const std::byte* src,
                      std::byte* dst) {
    std::int64_t turn = -1;
    for (std::int64_t y = 0; y < rows.count; ++y) {
      if (y > 0) course.advance();
      const std::int64_t last = course.last_turn();
      const auto source = [&](std::int64_t at)
                              RESPOOL_BODY { return src + course.source(at) * rows.src_stride; };
      float* older = ring_[(last - 1) & 1];
      float* newer = ring_[last & 1];
      for (std::int64_t i = 0; turn < last - 1 && i < count_; ++i)
        produce(source(last - 1), i, older);
      if (turn < last) {
        const std::byte* row = source(last);
        write(course, older, dst + y * rows.dst_stride,
              [&](std::int64_t i) RESPOOL_BODY { return produce(row, i, newer); });
      } else {
        write(course, older, dst + y * rows.dst_stride,
              [&](std::int64_t i) RESPOOL_BODY { return hn::Load(Floats{}, newer + i * kWidth); });
      }
      turn = last;
    }
  }

 private:
  static constexpr std::int64_t kEntries = 4 * kWidth;

  HWY_INLINE hn::Vec<Floats> produce(const std::byte* row, std::int64_t i, float* kept) const {
    const std::byte* from = row + patches_[i].src_offset * std::ptrdiff_t{sizeof(float)};
    const std::int32_t* entries = entries_ + i * kEntries;
    if (kPartsAreCheap) prefetch(from, 2 * kFarAhead);
    const auto sum = weigh_within<2>(from, loaded_, pack_lanes<2>(entries), entries);
    hn::Store(sum, Floats{}, kept + i * kWidth);
    return sum;
  }

  template <class Newer>
  HWY_INLINE void write(const FilterCourse<2>& course, const float* older, std::byte* dst,
                        const Newer& newer) const {
    const Weighted fold{};
    const float weights[] = {course.weight(0), course.weight(1)};
    const Patch* patches = patches_;
    const std::int64_t count = count_;
    const std::ptrdiff_t ahead = prefetches_ ? 4 * kFarAhead : 0;
    for (std::int64_t i = 0; i < count; ++i) {
      const hn::Vec<Floats> sum[] = {fold.add(
          fold.start(hn::Load(Floats{}, older + i * kWidth), weights[0]), newer(i), weights[1])};
      std::byte* to = dst + patches[i].dst_offset * std::ptrdiff_t{sizeof(Out)};
      if (HWY_LIKELY(patches[i].stored == kWidth)) {
        Whole<Floats, 1>{0}.template store<Out>(sum, to);
      } else {
        Part<Floats>{patches[i].stored}.template store<Out>(sum, to);
      }
      prefetch(to, ahead);
    }
  }

  const Patch* patches_;
  const std::int32_t* entries_;
  std::int64_t count_;
  std::int64_t loaded_;
  bool prefetches_;
  HWY_ALIGN float ring_[2][kMostRingPatches * kWidth];
};

template <class Out>
void weigh_planes_in_order(const Block& given, const WeighPlanes& params) {
  const Block block = given;
  const std::int64_t end = params.patches.first[block.columns.range->tile + 1];
  for (std::int64_t i = params.patches.first[block.columns.range->tile]; i < end;
       i += kMostRingPatches) {
    RingWalk<Out> walk(params, i, std::min(end - i, kMostRingPatches));
    for (std::int64_t p = 0; p < block.planes.count; ++p) {
      walk.run(FilterCourse<2>::of(params.walked, *block.rows.range), block.rows,
               block.src + p * block.planes.src_stride, block.dst + p * block.planes.dst_stride);
    }
  }
}

}  // namespace

Kernel<WeighPlanes> find(const WeighPlanes& params) {
  if (params.in_order) {
    return Types<float, std::uint16_t, std::int16_t>::find(
        params.dst_type, []<class Out>() { return weigh_planes_in_order<Out>; });
  }
  return FloatTypes::find(params.dst_type, [&]<class Out>() {
    return find_taps<kWalkedFilterTaps>(params.patches.taps, [&]<int kTaps>() {
      // Narrow types wait for arithmetic, not memory.
      constexpr bool kMayPrefetch = std::is_same_v<Out, float>;
      return params.streams_dst ? weigh_planes<Out, kTaps, kMayPrefetch>
                                : weigh_planes<Out, kTaps, false>;
    });
  });
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
