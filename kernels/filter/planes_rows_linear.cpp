// The kernel of PlanesRowsLinear. A few output rows keep their source rows and weights in
// registers, and share each Patch as they go from end to end. So memory is read and written in
// order.
#include <cmath>

#include "kernels/filter/planes_rows.hpp"
#include "kernels/simd/across.hpp"
#include "kernels/simd/patch_bands.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::filter::RESPOOL_TARGET {
namespace {

struct LinearRows {
  HeldTaps<2> taps[kLinearRows];
  std::byte* dst[kLinearRows];
  // From what is read or written now to what should be prefetched.
  std::int64_t read_ahead;
  std::int64_t write_ahead;
};

template <class T>
HWY_NOINLINE void weigh_linear_rows(const LinearRows& rows, const PatchRow patches) {
  const Weighted fold{};
  HeldTaps<2> taps[kLinearRows];
  unrolled<kLinearRows>([&](int r) RESPOOL_BODY { taps[r] = hold<2>(rows.taps[r]); });
  for (std::int64_t i = 0; i < patches.count; ++i) {
    const auto entries = Entries<Weighted, 2>::of(patches.entries + i * 4 * kLanes<Bytes>);
    const std::int64_t from = patches.starts[i];
    hn::Vec<Floats> results[kLinearRows];
    unrolled<kLinearRows>([&](int r) RESPOOL_BODY {
      const auto across = [&](int half) RESPOOL_BODY {
        const auto load = [&](int t) RESPOOL_BODY {
          return hn::LoadU(Floats{}, elements<T>(taps[r].row(t) + from) + half * kWidth);
        };
        return fold.add(fold.start(load(0), taps[r].weight(0)), load(1), taps[r].weight(1));
      };
      results[r] = fold_within(across(0), across(1), entries, 2);
      unrolled<2>([&](int t) RESPOOL_BODY {
        Lookahead::at(taps[r].row(t), from + rows.read_ahead).fetch<2 * kLanes<Bytes>>();
      });
    });
    const std::int64_t to = patches.list[i].dst_offset;
    with_stored_bytes<kLanes<Bytes>>(patches.list[i].stored, [&](std::int64_t bytes) RESPOOL_BODY {
      unrolled<kLinearRows>([&](int r)
                                RESPOOL_BODY { store_up_to(results[r], rows.dst[r] + to, bytes); });
    });
    if (rows.write_ahead == 0) continue;
    for (const std::byte* dst : rows.dst) prefetch(dst, to + rows.write_ahead);
  }
}

template <class T>
void planes_rows_linear(const Block& block, const PlanesRowsLinear& params) {
  const Loop& loop = block.rows;
  // Prefetch further along long rows, or else the rows of the next group.
  const bool long_rows = std::abs(loop.src_stride) >= kLongRowBytes;
  const std::int64_t sources = std::llround(kLinearRows * params.fold.filter->step);
  LinearRows rows;
  rows.read_ahead = long_rows ? kFarAhead / 2 : sources * loop.src_stride;
  rows.write_ahead = long_rows ? kFarAhead / 2 : kLinearRows * loop.dst_stride;
  if (!params.fold.streams_dst) rows.write_ahead = 0;
  int count = 0;
  for (std::int64_t p = 0; p < block.planes.count; ++p) {
    for (std::int64_t y = 0; y < loop.count; ++y) {
      FilterTaps taps = filter_taps(block, *params.fold.filter, y);
      taps.src += p * block.planes.src_stride;
      // A group runs on from one plane into the next, and the very last row fills its group.
      const bool is_last = y + 1 == loop.count && p + 1 == block.planes.count;
      do {
        rows.taps[count] = hold<2>(taps);
        rows.dst[count] = block.dst + p * block.planes.dst_stride + y * loop.dst_stride;
      } while (++count < kLinearRows && is_last);
      if (count < kLinearRows) continue;
      weigh_linear_rows<T>(rows, params.fold.patches.of(block));
      count = 0;
    }
  }
}

}  // namespace

Kernel<PlanesRowsLinear> find(const PlanesRowsLinear& params) {
  return find_typed<PlanesRowsLinear>(
      params, []<class T, class /*Out*/>() { return planes_rows_linear<T>; });
}

}  // namespace respool::filter::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
