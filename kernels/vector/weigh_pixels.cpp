// Interpolation on two axes, with channels in lanes.
#include "kernels/params/weigh_pixels.hpp"

#include "kernels/vector/across.hpp"
#include "kernels/vector/walk_pixels.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

template <class In, class Out, int kTaps>
void weigh_pixels(const Block& block, const WeighPixels& params) {
  const auto course = FilterCourse<kTaps>::of(params.walked, *block.rows.range);
  const Filter& filter = *params.first;
  const Range& range = *block.planes.range;
  const std::int64_t stride = block.planes.src_stride;
  const Turns turns = choose_turns<Out>(block, kTaps, params.streams_dst);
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
        turns);
  }
}

void weigh_pixels_in_order(const Block& given, const WeighPixels& params) {
  const Block block = given;
  const bool prefetches = params.streams_dst;
  const auto taps_of = [](const Filter& filter, const Loop& loop, std::int64_t j,
                          const std::byte* src) {
    const std::int64_t entry = (loop.range->out_begin + j) * filter.pitch;
    return hold<2>(FilterTaps{src, loop.src_stride, loop.range->in_begin, filter.sources + entry,
                              filter.weights + entry, 2});
  };
  for (std::int64_t p = 0; p < block.planes.count; ++p) {
    const HeldTaps<2> rows = taps_of(*params.first, block.planes, p, block.src);
    for (std::int64_t j = 0; j < block.rows.count; ++j) {
      const HeldTaps<2> upper = taps_of(*params.walked.filter, block.rows, j, rows.row(0));
      const std::int64_t down = rows.row(1) - rows.row(0);
      std::byte* dst = block.dst + p * block.planes.dst_stride + j * block.rows.dst_stride;
      for (std::int64_t x = 0; x < block.columns.count; x += 4 * kWidth) {
        const Whole<Floats, 4> piece{x};
        const Weighted fold{};
        hn::Vec<Floats> results[4];
        unrolled<4>([&](int i) RESPOOL_BODY {
          const auto column = [&](int t) RESPOOL_BODY {
            return fold.add(fold.start(piece.load<float>(upper.row(t), i), rows.weight(0)),
                            piece.load<float>(upper.row(t) + down, i), rows.weight(1));
          };
          results[i] = fold.add(fold.start(column(0), upper.weight(0)), column(1), upper.weight(1));
        });
        piece.store<float>(results, dst);
        if (prefetches) prefetch_piece<float>(Floats{}, piece, dst, 3 * kFarAhead);
      }
    }
  }
}

}  // namespace

Kernel<WeighPixels> find(const WeighPixels& params) {
  if (params.in_order) return weigh_pixels_in_order;
  if (const auto narrower = find_narrower(params, is_half_full(params.channels))) return narrower;
  return find_conversion_or_same<Types<float>, WalkedTypes>(params, [&]<class In, class Out>() {
    return find_taps<kWalkedFilterTaps>(params.walked.filter->most_taps,
                                        []<int kTaps>() { return weigh_pixels<In, Out, kTaps>; });
  });
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
