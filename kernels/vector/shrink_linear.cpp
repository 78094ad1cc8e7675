// Shrinking wide rows of float32 by two taps on both axes. A few output rows keep their taps in
// registers, and share each Patch as they go from end to end.
#include <cmath>

#include "kernels/vector/across.hpp"
#include "kernels/vector/shrink.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

struct LinearRows {
  const std::byte* sources[2 * kLinearRows];
  float weights[2 * kLinearRows];
  std::byte* dst[kLinearRows];
  // From what is read or written now to what should be fetched.
  std::int64_t read_ahead;
  std::int64_t write_ahead;

  HWY_INLINE void set(int row, const FilterTaps& taps, std::byte* output) {
    for (int t = 0; t < 2; ++t) {
      sources[2 * row + t] = taps.row(t);
      weights[2 * row + t] = taps.weight(t);
    }
    dst[row] = output;
  }
};

HWY_NOINLINE void shrink_rows(const LinearRows& rows, const Patches& patches, std::int64_t tile) {
  const Weighted fold{};
  const std::byte* sources[2 * kLinearRows];
  float weights[2 * kLinearRows];
  unrolled<2 * kLinearRows>([&](int i) RESPOOL_BODY {
    sources[i] = rows.sources[i];
    weights[i] = rows.weights[i];
  });
  const std::int32_t* table = patches.vectors + patches.first[tile] * patches.entries_per_patch;
  const Patch* end = patches.list + patches.first[tile + 1];
  for (const Patch* patch = patches.list + patches.first[tile]; patch != end;
       ++patch, table += 4 * kWidth) {
    const auto entries = Entries<Weighted, 2>::of(table);
    const std::int64_t from = patch->src_offset;
    const std::int64_t fetched = from * std::int64_t{sizeof(float)} + rows.read_ahead;
    hn::Vec<Floats> results[kLinearRows];
    unrolled<kLinearRows>([&](int r) RESPOOL_BODY {
      const auto across = [&](std::int64_t x) RESPOOL_BODY {
        const Whole<Floats, 1> piece{x};
        return fold.add(fold.start(piece.load<float>(sources[2 * r], 0), weights[2 * r]),
                        piece.load<float>(sources[2 * r + 1], 0), weights[2 * r + 1]);
      };
      results[r] = fold_within(across(from), across(from + kWidth), entries, 2);
      unrolled<2>([&](int t) RESPOOL_BODY {
        Lookahead::at(sources[2 * r + t], fetched).fetch<2 * kLanes<Bytes>>();
      });
    });
    const auto store = [&](auto piece) RESPOOL_BODY {
      unrolled<kLinearRows>(
          [&](int r) RESPOOL_BODY { piece.template store<float>({results[r]}, rows.dst[r]); });
    };
    const std::int64_t to = patch->dst_offset;
    if (HWY_LIKELY(patch->stored == kWidth)) {
      store(Whole<Floats, 1>{to});
    } else {
      store(Part<Floats>{patch->stored, to});
    }
    if (rows.write_ahead == 0) continue;
    for (const std::byte* dst : rows.dst)
      prefetch(dst, to * std::int64_t{sizeof(float)} + rows.write_ahead);
  }
}

}  // namespace

void shrink_linear(const Block& block, const Shrink& params) {
  const Loop& loop = block.rows;
  const bool long_rows = std::abs(loop.src_stride) >= kLongRowBytes;
  const std::int64_t sources = std::llround(kLinearRows * params.filter->step);
  LinearRows rows;
  rows.read_ahead = long_rows ? kFarAhead / 2 : sources * loop.src_stride;
  rows.write_ahead = !params.streams_dst ? 0
                     : long_rows         ? kFarAhead / 2
                                         : kLinearRows * loop.dst_stride;
  int count = 0;
  for (std::int64_t p = 0; p < block.planes.count; ++p) {
    for (std::int64_t y = 0; y < loop.count; ++y) {
      FilterTaps taps = filter_taps(block, *params.filter, y);
      taps.src += p * block.planes.src_stride;
      // The last row fills its group.
      const bool is_last = y + 1 == loop.count && p + 1 == block.planes.count;
      do {
        rows.set(count, taps, block.dst + p * block.planes.dst_stride + y * loop.dst_stride);
      } while (++count < kLinearRows && is_last);
      if (count < kLinearRows) continue;
      shrink_rows(rows, params.patches, block.columns.range->tile);
      count = 0;
    }
  }
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
