// A walk strides through wide pixels, which then fall into a few sets of the cache. This kernel
// reads each pixel whole instead, and the columns that a walk holds in registers go through a ring
// in memory. That frees enough registers to make two output rows at once. At stride 1 they share
// all but one of their source rows.
#include "kernels/pool/folds_simd.hpp"
#include "kernels/pool/pixels.hpp"
#include "kernels/simd/prefetch.hpp"
#include "kernels/simd/walk.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::pool::RESPOOL_TARGET {
namespace {

// The most channels that go through the ring at once.
template <int kTaps>
constexpr std::int64_t kRingChannels = kTaps == 3 ? 1024 : 512;

// One source pixel in each of the rows that `kRows` output rows read.
template <int kTaps, int kRows>
struct Column {
  const std::byte* sources[kTaps + kRows - 1];
  float row_scales[kRows];
  // The folds of the earlier columns, oldest first. This column's replace the oldest.
  float* held[kTaps - 1];
  // These are for a column that ends a window.
  std::byte* dst[kRows];
  float scale;
  bool prefetches;
};

template <class Fold, int kTaps, int kRows, bool kEndsWindow>
HWY_NOINLINE void fold_column(const Column<kTaps, kRows>& given, std::int64_t channels) {
  const Floats d;
  const Fold fold{};
  const Column<kTaps, kRows> column = given;
  const auto fold_vector = [&](std::int64_t x) RESPOOL_BODY {
    const Whole<Floats, 1> piece{x};
    const auto held = [&](int t, int r)
                          RESPOOL_BODY { return column.held[t] + kRows * x + r * kWidth; };
    FloatVector terms[kTaps + kRows - 1];
    unrolled<kTaps + kRows - 1>(
        [&](int t) RESPOOL_BODY { terms[t] = piece.load<float>(column.sources[t], 0); });
    FloatVector newest[kRows];
    unrolled<kRows>([&](int r) RESPOOL_BODY {
      auto sum = terms[r];
      unrolled<kTaps - 1>([&](int t) RESPOOL_BODY { sum = fold.add(sum, terms[r + t + 1]); });
      newest[r] = Fold::finish(sum, column.row_scales[r]);
    });
    if constexpr (kEndsWindow) {
      FloatVector results[kRows];
      unrolled<kRows>([&](int r) RESPOOL_BODY {
        auto sum = hn::Load(d, held(0, r));
        unrolled<kTaps - 2>([&](int t)
                                RESPOOL_BODY { sum = fold.add(sum, hn::Load(d, held(t + 1, r))); });
        results[r] = Fold::finish(fold.add(sum, newest[r]), column.scale);
      });
      unrolled<kRows>([&](int r) RESPOOL_BODY { piece.store<float>({results[r]}, column.dst[r]); });
    }
    unrolled<kRows>([&](int r) RESPOOL_BODY { hn::Store(newest[r], d, held(0, r)); });
  };
  for (std::int64_t x = 0; x < channels; x += kChannelsInOrder) {
    unrolled<kChannelsInOrder / kWidth>([&](int i) RESPOOL_BODY { fold_vector(x + i * kWidth); });
    if (!kEndsWindow || !column.prefetches) continue;
    unrolled<kRows>(
        [&](int r) RESPOOL_BODY { prefetch(column.dst[r], x * sizeof(float) + 3 * kFarAhead); });
  }
}

// Makes `kRows` output rows, from row y of the block. The pixel `blank` stands for padding.
template <class Fold, int kTaps, int kRows>
HWY_NOINLINE void pool_through_ring(const Block& block, const PixelsInOrder& params, std::int64_t y,
                                    const std::byte* blank) {
  // The spare vectors make each of its pixels start in another set of the cache.
  HWY_ALIGN float ring[kTaps - 1][kRows * kRingChannels<kTaps> + 4 * kWidth];
  const Range& range = *block.planes.range;
  const std::int64_t top = params.first->start(range.out_begin + y) - range.in_begin;
  Column<kTaps, kRows> column{};
  column.prefetches = params.streams_dst;
  for (int t = 0; t < kTaps - 1; ++t) column.held[t] = ring[t];
  for (int r = 0; r < kRows; ++r)
    column.row_scales[r] = params.scale(params.first->at(range.out_begin + y + r), block);
  auto course = WindowCourse<kTaps>::of(*params.walked, *block.rows.range);
  for (std::int64_t turn = course.last_turn() + 1 - kTaps, j = 0; j < block.rows.count; ++turn) {
    for (int t = 0; t < kTaps + kRows - 1; ++t) {
      const bool is_real = course.is_real(turn) && 0 <= top + t && top + t < range.in_count;
      column.sources[t] =
          is_real ? block.src + (top + t) * block.planes.src_stride + turn * block.rows.src_stride
                  : blank;
    }
    if (turn == course.last_turn()) {
      for (int r = 0; r < kRows; ++r)
        column.dst[r] = block.dst + (y + r) * block.planes.dst_stride + j * block.rows.dst_stride;
      column.scale = course.scale();
      fold_column<Fold, kTaps, kRows, true>(column, block.columns.count);
      course.advance();
      ++j;
    } else {
      fold_column<Fold, kTaps, kRows, false>(column, block.columns.count);
    }
    float* const newest = column.held[0];
    unrolled<kTaps - 2>([&](int t) RESPOOL_BODY { column.held[t] = column.held[t + 1]; });
    column.held[kTaps - 2] = newest;
  }
}

template <class Fold, int kTaps>
void pool_pixels_in_order(const Block& block, const PixelsInOrder& params) {
  constexpr std::int64_t kMost = kRingChannels<kTaps>;
  const std::int64_t channels = block.columns.count;
  HWY_ALIGN std::byte blank[kMost * sizeof(float)];
  for (std::int64_t x = 0; x < std::min(channels, kMost); x += kWidth)
    Whole<Floats, 1>{x}.store<float>({Fold::identity(Floats{})}, blank);
  Block part = block;
  for (std::int64_t y = 0; y < block.planes.count;) {
    const bool makes_two = params.first->stride == 1 && y + 1 < block.planes.count;
    for (std::int64_t x = 0; x < channels; x += kMost) {
      part.src = block.src + x * sizeof(float);
      part.dst = block.dst + x * sizeof(float);
      part.columns.count = std::min(kMost, channels - x);
      if (makes_two) {
        pool_through_ring<Fold, kTaps, 2>(part, params, y, blank);
      } else {
        pool_through_ring<Fold, kTaps, 1>(part, params, y, blank);
      }
    }
    y += makes_two ? 2 : 1;
  }
}

}  // namespace

Kernel<PixelsInOrder> find(const PixelsInOrder& params) {
  return find_pooling(params, [&]<class Fold, class /*In*/, class /*Out*/>() {
    return find_taps<kTapsInOrder>(params.walked->kernel,
                                   []<int kTaps>() { return pool_pixels_in_order<Fold, kTaps>; });
  });
}

}  // namespace respool::pool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
