// Linear interpolation of planes whose rows are too wide for registers, and are written in order.
#include "kernels/vector/walk.hpp"
#include "kernels/vector/weigh_planes.hpp"
#include "tables/arena.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

// The ring and its table, which is twice its size, should stay in the first-level cache.
constexpr std::int64_t kLongestRingRow = 1024;
constexpr std::int64_t kMostRingPatches = kLongestRingRow / kWidth;

// The last two sources lie in a ring, and a new one is made in the loop that writes the first
// output row to need it.
template <class Out, bool kApart>
class RingWalk {
 public:
  HWY_INLINE RingWalk(const WeighPlanes& params, std::int64_t first, std::int64_t count)
      : patches_(params.patches.list + first),
        entries_(params.patches.vectors + first * kEntries),
        count_(count),
        prefetches_(params.streams_dst) {
    while (adjacent_ < count && patches_[adjacent_].stored == kWidth &&
           patches_[adjacent_].dst_offset == patches_[0].dst_offset + adjacent_ * kWidth) {
      ++adjacent_;
    }
  }

  // `ring` has room for two rows.
  HWY_INLINE void run(FilterCourse<2> course, const Loop& rows, const std::byte* src,
                      std::byte* dst, float* ring) const {
    std::int64_t turn = -1;
    for (std::int64_t y = 0; y < rows.count; ++y) {
      if (y > 0) course.advance();
      const std::int64_t last = course.last_turn();
      const auto source = [&](std::int64_t at)
                              RESPOOL_BODY { return src + course.source(at) * rows.src_stride; };
      float* older = ring + ((last - 1) & 1) * kLongestRingRow;
      float* newer = ring + (last & 1) * kLongestRingRow;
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
    const std::byte* from = row + patches_[i].src_offset * std::int64_t{sizeof(float)};
    // Integers come from scratch.
    if (kPartsAreCheap && std::is_same_v<Out, float>) prefetch(from, 2 * kFarAhead);
    const std::byte* later = row + patches_[i].later_offset * std::int64_t{sizeof(float)};
    const auto sum =
        weigh_within<2>(kApart ? PatchSources::apart(from, later) : PatchSources::usual(from),
                        nullptr, entries_ + i * kEntries);
    hn::Store(sum, Floats{}, kept + i * kWidth);
    return sum;
  }

  template <class Newer>
  HWY_INLINE void write(const FilterCourse<2>& course, const float* older, std::byte* dst,
                        const Newer& newer) const {
    const Weighted fold{};
    const float weights[] = {course.weight(0), course.weight(1)};
    const auto weigh = [&](std::int64_t i) RESPOOL_BODY {
      return fold.add(fold.start(hn::Load(Floats{}, older + i * kWidth), weights[0]), newer(i),
                      weights[1]);
    };
    std::int64_t i = 0;
    for (Whole<Floats, 4> piece{patches_[0].dst_offset}; i + 4 <= adjacent_;
         i += 4, piece.x += 4 * kWidth) {
      hn::Vec<Floats> sums[4];
      unrolled<4>([&](int next) RESPOOL_BODY { sums[next] = weigh(i + next); });
      piece.store<Out>(sums, dst);
      if (prefetches_) prefetch_piece<Out>(Floats{}, piece, dst, 4 * kFarAhead);
    }
    for (; i < count_; ++i) {
      const hn::Vec<Floats> sum[] = {weigh(i)};
      std::byte* to = dst + patches_[i].dst_offset * std::int64_t{sizeof(Out)};
      if (HWY_LIKELY(patches_[i].stored == kWidth)) {
        Whole<Floats, 1>{0}.template store<Out>(sum, to);
      } else {
        Part<Floats>{patches_[i].stored}.template store<Out>(sum, to);
      }
      if (prefetches_) prefetch(to, 4 * kFarAhead);
    }
  }

  const Patch* patches_;
  const std::int32_t* entries_;
  std::int64_t count_;
  bool prefetches_;
  std::int64_t adjacent_ = 0;  // So many of the first Patches are whole, and do not overlap.
};

template <class Out, bool kApart>
void weigh_planes_in_order(const Block& given, const WeighPlanes& params) {
  const Block block = given;
  HWY_ALIGN float ring[2 * kLongestRingRow];
  const std::int64_t first = params.patches.first[block.columns.range->tile];
  const std::int64_t end = params.patches.first[block.columns.range->tile + 1];
  const std::int64_t share = ceil_div(end - first, ceil_div(end - first, kMostRingPatches));
  for (std::int64_t i = first; i < end; i += share) {
    const RingWalk<Out, kApart> walk(params, i, std::min(end - i, share));
    for (std::int64_t p = 0; p < block.planes.count; ++p) {
      walk.run(FilterCourse<2>::of(params.walked, *block.rows.range), block.rows,
               block.src + p * block.planes.src_stride, block.dst + p * block.planes.dst_stride,
               ring);
    }
  }
}

}  // namespace

Kernel<WeighPlanes> find_ring_walk(const WeighPlanes& params) {
  if constexpr (may_load_apart(kTarget)) {
    if (params.patches.loads == PatchLoads::apart) return weigh_planes_in_order<float, true>;
  }
  return Types<float, std::uint16_t, std::int16_t>::find(
      params.dst_type, []<class Out>() { return weigh_planes_in_order<Out, false>; });
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
