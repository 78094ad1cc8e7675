// Pooling wide pixels in the order of memory. A walk would stride through them, into a few sets of
// the cache, so what it holds in registers goes through a ring instead. That leaves room for two
// output rows, which share all but one of their source rows.
#include "kernels/vector/pool_pixels.hpp"
#include "kernels/vector/walk.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

// The most channels that go through the ring at once.
template <int kTaps>
constexpr std::int64_t kRingChannels = kTaps == 3 ? 1024 : 512;

// One turn of the course, in each row that `kRows` output rows read and write.
template <int kTaps, int kRows>
struct Column {
  const std::byte* sources[kTaps + kRows - 1];
  float source_scales[kRows];
  // The earlier columns' folds across rows, oldest first. This one's replace the oldest.
  float* held[kTaps - 1];
  // If the column ends a window.
  std::byte* dst[kRows];
  float scale;
  bool prefetches;
};

template <class Fold, class T, int kTaps, int kRows, bool kEndsWindow>
void take_column(const Column<kTaps, kRows>& given, std::int64_t channels) {
  const Floats d;
  const Fold fold{};
  const Column<kTaps, kRows> column = given;
  const auto take = [&](std::int64_t x) RESPOOL_BODY {
    const Whole<Floats, 1> piece{x};
    const auto held = [&](int t, int r)
                          RESPOOL_BODY { return column.held[t] + kRows * x + r * kWidth; };
    hn::Vec<Floats> terms[kTaps + kRows - 1];
    unrolled<kTaps + kRows - 1>(
        [&](int t) RESPOOL_BODY { terms[t] = piece.load<T>(column.sources[t], 0); });
    hn::Vec<Floats> newest[kRows];
    unrolled<kRows>([&](int r) RESPOOL_BODY {
      auto across = terms[r];
      unrolled<kTaps - 1>([&](int t) RESPOOL_BODY { across = fold.add(across, terms[r + t + 1]); });
      newest[r] = Fold::finish(across, column.source_scales[r]);
    });
    if constexpr (kEndsWindow) {
      hn::Vec<Floats> results[kRows];
      unrolled<kRows>([&](int r) RESPOOL_BODY {
        auto along = hn::Load(d, held(0, r));
        unrolled<kTaps - 2>(
            [&](int t) RESPOOL_BODY { along = fold.add(along, hn::Load(d, held(t + 1, r))); });
        results[r] = Fold::finish(fold.add(along, newest[r]), column.scale);
      });
      unrolled<kRows>([&](int r) RESPOOL_BODY { piece.store<T>({results[r]}, column.dst[r]); });
    }
    unrolled<kRows>([&](int r) RESPOOL_BODY { hn::Store(newest[r], d, held(0, r)); });
  };
  for (std::int64_t x = 0; x < channels; x += kRingStep) {
    unrolled<kRingStep / kWidth>([&](int i) RESPOOL_BODY { take(x + i * kWidth); });
    if (!kEndsWindow || !column.prefetches) continue;
    unrolled<kRows>([&](int r)
                        RESPOOL_BODY { prefetch(column.dst[r], x * sizeof(T) + 3 * kFarAhead); });
  }
}

template <int kTaps, int kRows>
using TakeColumn = void (*)(const Column<kTaps, kRows>&, std::int64_t);

// Makes `kRows` output rows from `row`. `blank` is a pixel that stands for padding.
template <int kTaps, int kRows>
HWY_NOINLINE void pool_through_ring(const Block& block, const PoolPixels& params, std::int64_t row,
                                    const std::byte* blank, TakeColumn<kTaps, kRows> hold,
                                    TakeColumn<kTaps, kRows> give) {
  // Its pixels start in different sets of the cache.
  HWY_ALIGN float ring[kTaps - 1][kRows * kRingChannels<kTaps> + 4 * kWidth];
  const Range& range = *block.planes.range;
  const std::int64_t top = params.first->start(range.out_begin + row) - range.in_begin;
  Column<kTaps, kRows> column{};
  column.prefetches = params.streams_dst;
  for (int t = 0; t < kTaps - 1; ++t) column.held[t] = ring[t];
  for (int r = 0; r < kRows; ++r)
    column.source_scales[r] = params.scale(params.first->at(range.out_begin + row + r), block);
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
        column.dst[r] = block.dst + (row + r) * block.planes.dst_stride + j * block.rows.dst_stride;
      column.scale = course.scale();
      give(column, block.columns.count);
      course.advance();
      ++j;
    } else {
      hold(column, block.columns.count);
    }
    float* const newest = column.held[0];
    unrolled<kTaps - 2>([&](int t) RESPOOL_BODY { column.held[t] = column.held[t + 1]; });
    column.held[kTaps - 2] = newest;
  }
}

template <class Fold, class T, int kTaps>
void pool_in_order(const Block& block, const PoolPixels& params) {
  HWY_ALIGN std::byte blank[kRingChannels<kTaps> * sizeof(T)];
  const std::int64_t channels = block.columns.count;
  for (std::int64_t x = 0; x < std::min(channels, kRingChannels<kTaps>); x += kWidth)
    Whole<Floats, 1>{x}.store<T>({Fold::identity(Floats{})}, blank);
  Block part = block;
  for (std::int64_t row = 0; row < block.planes.count;) {
    const bool pairs = params.first->stride == 1 && row + 1 < block.planes.count;
    for (std::int64_t x = 0; x < channels; x += kRingChannels<kTaps>) {
      part.src = block.src + x * sizeof(T);
      part.dst = block.dst + x * sizeof(T);
      part.columns.count = std::min(kRingChannels<kTaps>, channels - x);
      const auto pool = [&]<int kRows>() RESPOOL_BODY {
        pool_through_ring(part, params, row, blank, take_column<Fold, T, kTaps, kRows, false>,
                          take_column<Fold, T, kTaps, kRows, true>);
      };
      pairs ? pool.template operator()<2>() : pool.template operator()<1>();
    }
    row += pairs ? 2 : 1;
  }
}

}  // namespace

Kernel<PoolPixels> find_in_order(const PoolPixels& params) {
  return WalkedTypes::find(params.src_type, [&]<class T>() {
    return find_taps<kRingTaps>(params.walked->kernel, [&]<int kTaps>() -> Kernel<PoolPixels> {
      if constexpr (has_ring(kTarget)) {
        if (!params.is_max()) return pool_in_order<Sum<false>, T, kTaps>;
        if (params.combine == Combine::max_of_numbers) return pool_in_order<Max<false>, T, kTaps>;
      }
      return nullptr;
    });
  });
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
