// The walk over channels-last tensors, which filters and pools share. It makes one output row:
//
//   column[x][c] = fold over t of row.rows[t][x][c]
//   out[j][c]    = fold over the taps x of output j of column[x][c]
//
// The lanes hold channels. A walk can hold only a few vectors of them, so a wide pixel is cut into
// pieces, and each piece walks along the row by itself. To keep the pieces near each other in
// memory, the row is cut into segments, and all pieces finish one segment before the next.
#pragma once

#include <utility>

#include "kernels/simd/across.hpp"
#include "kernels/simd/walk.hpp"
#include "tables/arena.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {

// The source rows that one output row folds.
struct PixelRow {
  std::int64_t count = 0;
  const std::byte* rows[kMostFusedTaps];
  float weights[kMostFusedTaps]{};
  float scale = 1;
};

// The output pixels of one segment. With each pixel that it stores, a piece prefetches `share`
// bytes of the next segment, so that the pieces together fetch all of that in order.
struct Segment {
  std::byte* dst;
  std::int64_t outputs;
  Lookahead writes;
  std::int64_t share;
  bool passes_caches;
};

// `row` has at least one source.
template <class In, class Out, class Course, class Fold, class Row, class Piece>
HWY_INLINE void walk_row(const Course& course, Fold fold, const Loop& pixels, const Row& row,
                         Piece piece, Segment segment) {
  constexpr int kVectors = Piece::kVectors;
  using Results = hn::Vec<Floats>[kVectors];
  const std::int64_t src_stride = pixels.src_stride;
  const std::int64_t dst_stride = pixels.dst_stride;
  const std::int64_t count = row.count;
  const auto produce = [&](std::int64_t source, Results& sums) RESPOOL_BODY {
    const std::int64_t offset = source * src_stride;
    const auto load = [&](std::int64_t t, int i)
                          RESPOOL_BODY { return piece.template load<In>(row.rows[t] + offset, i); };
    const auto add = [&](std::int64_t t) RESPOOL_BODY {
      unrolled<kVectors>(
          [&](int i) RESPOOL_BODY { sums[i] = fold.add(sums[i], load(t, i), row.weights[t]); });
    };
    unrolled<kVectors>([&](int i)
                           RESPOOL_BODY { sums[i] = fold.start(load(0, i), row.weights[0]); });
    // Away from the borders, most windows are square.
    if (HWY_LIKELY(count == Course::kTaps)) {
      unrolled<Course::kTaps - 1>([&](int t) RESPOOL_BODY { add(t + 1); });
    } else {
      HWY_UNROLL(1)
      for (std::int64_t t = 1; t < count; ++t) add(t);
    }
    unrolled<kVectors>([&](int i)
                           RESPOOL_BODY { sums[i] = finish_first_axis<Fold>(sums[i], row.scale); });
  };
  const auto consume = [&](Results& results) RESPOOL_BODY {
    if constexpr (kScalesAtEnd<Fold>) {
      for (auto& result : results) result = Fold::round(result, hn::Set(Floats{}, row.scale));
    }
    std::byte* dst = std::exchange(segment.dst, segment.dst + dst_stride);
    if constexpr (HWY_ARCH_X86 && std::is_same_v<Out, float> && std::is_same_v<Fold, Weighted>) {
      if (segment.passes_caches) return store_past_caches(piece, results, dst);
    }
    piece.template store<Out>(results, dst);
    if (!kMayPrefetch || segment.share == 0) return;
    segment.writes.template advance<kVectors * kWidth * sizeof(Out)>(segment.share);
  };
  walk<kVectors>(course, fold, segment.outputs, produce, consume);
}

template <class In, class Out, class Course, class Fold, class Piece>
HWY_NOINLINE void walk_piece(const Course& course, Fold fold, const Loop& pixels,
                             const PixelRow& row, Piece piece, const Segment& segment) {
  // NEON is bound by its count of instructions rather than by memory. So for a square window it has
  // a second walk, with the rows in registers and the stride as a constant.
  if constexpr (kIsNeon && Piece::kVectors >= 4) {
    if (row.count == Course::kTaps) {
      HeldTaps<Course::kTaps> square{.rows = {}, .weights = {}, .scale = row.scale};
      unrolled<Course::kTaps>([&](int t) RESPOOL_BODY {
        square.rows[t] = row.rows[t] + piece.x * sizeof(In);
        square.weights[t] = row.weights[t];
      });
      Segment moved = segment;
      moved.dst += std::exchange(piece.x, 0) * sizeof(Out);
      return with_fixed_stride(course, [&](const auto& fixed) RESPOOL_BODY {
        walk_row<In, Out>(fixed, fold, pixels, square, piece, moved);
      });
    }
  }
  walk_row<In, Out>(course, fold, pixels, row, piece, segment);
}

// Calls `body(piece, its count of new channels)` for pieces of up to `kMost` vectors. On a target
// without masks, there are at least enough channels for one whole vector.
template <int kMost, class Body>
HWY_INLINE void for_each_channel_piece(std::int64_t length, const Body& body) {
  std::int64_t x = 0;
  if constexpr (kMost >= 8) {
    for (; length - x >= 8 * kWidth; x += 8 * kWidth) body(Whole<Floats, 8>{x}, 8 * kWidth);
    if (const std::int64_t left = length - x; 5 * kWidth < left && left <= 6 * kWidth) {
      return body(Whole<Floats, 6, true>{x, left - kWidth}, left);
    }
  }
  if constexpr (kMost >= 4) {
    for (; length - x >= 4 * kWidth; x += 4 * kWidth) body(Whole<Floats, 4>{x}, 4 * kWidth);
    if (const std::int64_t left = length - x; 2 * kWidth < left && left <= 3 * kWidth) {
      return body(Whole<Floats, 3>{x, left - kWidth}, left);
    }
  }
  if constexpr (kMost >= 2) {
    for (; length - x > kWidth; x += 2 * kWidth) {
      const std::int64_t covered = std::min(2 * kWidth, length - x);
      body(Whole<Floats, 2>{x, covered - kWidth}, covered);
    }
  }
  for (; x < length; x += kWidth) {
    const std::int64_t covered = std::min(kWidth, length - x);
    if constexpr (kPartsAreCheap) {
      body(Partial<Floats>{covered, x}, covered);
    } else {
      body(Whole<Floats, 1>{std::min(x, length - kWidth)}, covered);
    }
  }
}

// How a row is cut into segments: the outputs in each, and how they are stored.
struct Segments {
  std::int64_t outputs;
  bool prefetches;
  bool passes_caches = false;
};

// Short segments cross memory almost in order, which an output beyond the caches needs.
template <class Out>
Segments choose_segments(const Block& block, int taps, bool streams_dst) {
  const std::int64_t segment_bytes = streams_dst && kMayPrefetch ? 8 << 10 : 64 << 10;
  const std::int64_t fitting = segment_bytes / (block.columns.count * std::int64_t{sizeof(Out)});
  // Each segment computes its first columns again, so it is several windows long. That matters more
  // for 16-bit floats, whose conversions take longer than their memory does.
  const std::int64_t least = (sizeof(Out) == 2 ? 10 : 5) * taps;
  const std::int64_t segments =
      std::max<std::int64_t>(block.rows.count / std::max(fitting, least), 1);
  return {ceil_div(block.rows.count, segments), streams_dst};
}

template <class In, class Out, int kMost, class Course, class Fold>
HWY_INLINE void walk_pixels(Course course, Fold fold, const Block& block, const PixelRow& row,
                            std::byte* dst, Segments segments) {
  const Loop& pixels = block.rows;
  const std::int64_t length = segments.outputs;
  for (std::int64_t first = 0; first < pixels.count; first += length) {
    if (first > 0) course.advance(length);
    Segment segment{dst + first * pixels.dst_stride,
                    std::min(length, pixels.count - first),
                    {},
                    0,
                    segments.passes_caches};
    const bool one_piece = block.columns.count <= std::min(kMost, 2) * kLanes<Floats>;
    segment.writes =
        Lookahead::past(segment.dst, one_piece ? 0 : segment.outputs * pixels.dst_stride);
    for_each_channel_piece<kMost>(block.columns.count,
                                  [&](auto piece, std::int64_t channels) RESPOOL_BODY {
                                    if (segments.prefetches) segment.share = channels * sizeof(Out);
                                    walk_piece<In, Out>(course, fold, pixels, row, piece, segment);
                                    segment.writes.address += segment.share * segment.outputs;
                                  });
  }
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
