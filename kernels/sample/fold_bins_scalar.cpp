#include "kernels/sample/fold_bins.hpp"

#include "kernels/common/scalar_loops.hpp"
#include "tables/portable.hpp"

namespace respool::sample::scalar {
namespace {

template <class Work>
struct Column {
  DataType type;
  const std::byte* first;
  std::int64_t stride;

  [[nodiscard]] Work at(const BinTap& tap) const {
    return load<Work>(type, first + tap.position * stride);
  }

  // Inlined into itself, it would be a hundred times as long.
  [[nodiscard]] RESPOOL_NOINLINE Work sum(std::span<const BinTap> taps) const {
    const std::size_t half = taps.size() / 2;
    if (std::ssize(taps) > kSumBlock) return sum(taps.first(half)) + sum(taps.subspan(half));
    Work total = 0;
    for (const BinTap& tap : taps) total = add_product(total, at(tap), tap.weight<Work>());
    return total;
  }

  [[nodiscard]] Work max(std::span<const BinTap> taps, Work best) const {
    for (const BinTap& tap : taps) {
      const Work term = at(tap) * tap.weight<Work>();
      if (beats(term, best)) best = term;
    }
    return best;
  }
};

template <class Work>
void fold_bins(const Block& block, const FoldBins& params) {
  for (std::int64_t y = 0; y < block.rows.count; ++y) {
    const Bin bin = params.bins[y];
    const std::span<const BinTap> taps(bin.taps, bin.count);
    for (std::int64_t plane = 0; plane < block.planes.count; ++plane) {
      const std::byte* src = block.src + block.planes.src_offset(plane);
      std::byte* dst = block.dst + y * block.rows.dst_stride + plane * block.planes.dst_stride;
      for (std::int64_t x = 0; x < block.columns.count; ++x) {
        const Column<Work> column{params.src_type, src + x * block.columns.src_stride,
                                  block.rows.src_stride};
        store(params.dst_type, dst + x * block.columns.dst_stride,
              params.takes_max ? column.max(taps, bin.has_zero ? 0 : kLowest<Work>)
                               : column.sum(taps));
      }
    }
  }
}

}  // namespace

Kernel<FoldBins> find(const FoldBins& params) {
  return params.precise ? fold_bins<double> : fold_bins<float>;
}

}  // namespace respool::sample::scalar
