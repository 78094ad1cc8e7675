// Folding each output's four columns across their rows, and then with the outputs in lanes.
#include "kernels/params/sparse.hpp"

#include "kernels/vector/across.hpp"
#include "kernels/vector/blocks.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

using SparseVector = hn::CappedTag<float, sparse_lanes(kTarget)>;

HWY_INLINE hn::Vec<SparseVector> weigh_group(const HeldTaps<kSparseTaps>& rows,
                                             const SparseGroup& group) {
  const SparseVector d;
  const hn::Repartition<std::uint8_t, SparseVector> bytes;
  const Weighted fold{};
  hn::Vec<SparseVector> taps[kSparseTaps];
  unrolled<kSparseTaps>([&](int i) RESPOOL_BODY {
    const auto load = [&](int t) RESPOOL_BODY {
      return load_parts(d, [&](int block) RESPOOL_BODY {
        return rows.row(t) + group.starts[4 * block + i] * std::int64_t{sizeof(float)};
      });
    };
    auto sum = fold.start(load(0), rows.weight(0));
    unrolled<kSparseTaps - 1>(
        [&](int t) RESPOOL_BODY { sum = fold.add(sum, load(t + 1), rows.weight(t + 1)); });
    taps[i] = hn::BitCast(
        d, hn::TableLookupBytes(hn::BitCast(bytes, sum), hn::LoadU(bytes, group.picks[i])));
  });
  transpose_blocks(taps);
  auto sum = hn::Mul(taps[0], hn::LoadU(d, group.weights[0]));
  unrolled<kSparseTaps - 1>([&](int t) RESPOOL_BODY {
    sum = hn::MulAdd(taps[t + 1], hn::LoadU(d, group.weights[t + 1]), sum);
  });
  return sum;
}

void sparse(const Block& given, const Sparse& params) {
  constexpr std::int64_t kStep = kLanes<SparseVector>;
  const Block block = given;
  const std::int64_t length = block.columns.count;
  const std::int64_t ahead = params.rows_ahead * block.rows.src_stride;
  for (std::int64_t y = 0; y < block.rows.count; ++y) {
    FilterTaps taps = filter_taps(block, *params.across, y);
    taps.src -= block.columns.range->in_begin * std::int64_t{sizeof(float)};
    const auto rows = hold<kSparseTaps>(taps);
    std::byte* dst = block.dst + y * block.rows.dst_stride;
    const SparseGroup* group = params.groups;
    for (std::int64_t x = 0; x < length; x += kStep, ++group) {
      Whole<SparseVector, 1>{std::min(x, length - kStep)}.store<float>({weigh_group(rows, *group)},
                                                                       dst);
      if (!kMayPrefetch || ahead == 0) continue;
      unrolled<kStep / 2>([&](int i) RESPOOL_BODY {
        const std::int64_t offset = group->starts[2 * i] * std::int64_t{sizeof(float)} + ahead;
        unrolled<kSparseTaps>([&](int t) RESPOOL_BODY { prefetch(rows.row(t), offset); });
      });
    }
  }
}

}  // namespace

Kernel<Sparse> find(const Sparse& /*params*/) { return sparse; }

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
