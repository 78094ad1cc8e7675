// The usual kernel lists the source rows of each output row, and leaves the rest to the shared
// walk. The one that goes in order folds the two source pixels of a few outputs, a piece of their
// channels at a time, and blends each of those outputs from them.
#include "kernels/filter/pixels.hpp"

#include "kernels/simd/across.hpp"
#include "kernels/simd/walk_pixels.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::filter::RESPOOL_TARGET {
namespace {

HWY_INLINE bool passes_caches(const Block& block, const Pixels& params) {
  return params.overflows_caches && is_whole_lines(block.dst, block.columns.count * sizeof(float),
                                                   block.rows.dst_stride, block.planes.dst_stride);
}

template <class In, class Out, int kTaps>
void weigh_pixels(const Block& block, const Pixels& params) {
  const auto course = FilterCourse<kTaps>::of(params.walked, *block.rows.range);
  const Filter& filter = *params.first;
  const Range& range = *block.planes.range;
  const std::int64_t stride = block.planes.src_stride;
  Segments segments = choose_segments<Out>(block, kTaps, params.streams_dst);
  segments.passes_caches = std::is_same_v<Out, float> && passes_caches(block, params);
  PixelRow row;
  for (std::int64_t j = range.out_begin; j < range.out_begin + range.out_count; ++j) {
    const std::int32_t* sources = filter.sources + j * filter.pitch;
    row.count = filter.counts[j];
    for (std::int64_t t = 0; t < row.count; ++t) {
      row.rows[t] = block.src + (sources[t] - range.in_begin) * stride;
      row.weights[t] = filter.weights[j * filter.pitch + t];
    }
    walk_pixels<In, Out, kMostWalkedVectors<kTaps>>(
        course, Weighted{}, block, row, block.dst + (j - range.out_begin) * block.planes.dst_stride,
        segments);
  }
}

// Writes the next `outputs` pixels of the course, which have the same two sources in both `rows`.
HWY_INLINE void weigh_together(const Block& block, const HeldTaps<2>& rows,
                               const FilterCourse<2>& course, std::int64_t outputs, std::byte* dst,
                               bool prefetches, bool uncached) {
  constexpr int kVectors = kVectorsInOrder;
  const Weighted fold{};
  const std::int64_t stride = block.rows.dst_stride;
  const std::int64_t ahead = std::max(outputs * stride, 3 * kFarAhead);
  const std::int64_t offsets[] = {course.source(course.last_turn() - 1) * block.rows.src_stride,
                                  course.source(course.last_turn()) * block.rows.src_stride};
  for (std::int64_t x = 0; x < block.columns.count; x += kVectors * kWidth) {
    const Whole<Floats, kVectors> piece{x};
    hn::Vec<Floats> held[2 * kVectors];
    unrolled<2 * kVectors>([&](int i) RESPOOL_BODY {
      const auto load = [&](int t) RESPOOL_BODY {
        return piece.load<float>(rows.row(t) + offsets[i / kVectors], i % kVectors);
      };
      held[i] = fold.add(fold.start(load(0), rows.weight(0)), load(1), rows.weight(1));
    });
    auto output = course;
    for (std::int64_t j = 0; j < outputs; ++j, output.advance()) {
      hn::Vec<Floats> results[kVectors];
      unrolled<kVectors>([&](int i) RESPOOL_BODY {
        results[i] =
            fold.add(fold.start(held[i], output.weight(0)), held[kVectors + i], output.weight(1));
      });
      if (uncached) {
        store_past_caches(piece, results, dst + j * stride);
        continue;
      }
      piece.store<float>(results, dst + j * stride);
      if (prefetches) prefetch_piece<float>(Floats{}, piece, dst + j * stride, ahead);
    }
  }
}

template <class T>
void weigh_pixels_in_order(const Block& given, const Pixels& params) {
  // Each output that is written at once is a stream of stores, and cores follow only so many.
  constexpr std::int64_t kMostTogether = 8;
  const Block block = given;
  const Range& range = *block.planes.range;
  const Filter& filter = *params.first;
  const bool uncached = passes_caches(block, params);
  for (std::int64_t p = 0; p < block.planes.count; ++p) {
    const std::int64_t entry = (range.out_begin + p) * filter.pitch;
    const auto rows = hold<2>(FilterTaps{block.src, block.planes.src_stride, range.in_begin,
                                         filter.sources + entry, filter.weights + entry, 2});
    auto course = FilterCourse<2>::of(params.walked, *block.rows.range);
    for (std::int64_t j = 0; j < block.rows.count;) {
      const std::int64_t outputs = course.sharing(std::min(kMostTogether, block.rows.count - j));
      weigh_together(block, rows, course, outputs,
                     block.dst + p * block.planes.dst_stride + j * block.rows.dst_stride,
                     params.streams_dst, uncached);
      course.advance(outputs);
      j += outputs;
    }
  }
}

}  // namespace

Kernel<Pixels> find(const Pixels& params) {
  return find_typed<Pixels>(params, [&]<class In, class Out>() {
    if (params.in_order) return weigh_pixels_in_order<In>;
    return params.walked.filter->most_taps == 2 ? weigh_pixels<In, Out, 2>
                                                : weigh_pixels<In, Out, 4>;
  });
}

}  // namespace respool::filter::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
