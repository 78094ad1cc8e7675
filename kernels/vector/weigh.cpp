// Interpolation across rows, in float32.
#include "kernels/vector/across.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

template <class In, class Out>
HWY_NOINLINE void weigh_any(const Block& given, const Setup& setup) {
  const Floats d;
  // Copies, since a store through std::byte could alias the originals.
  const Block block = given;
  const Filter filter = *setup.filter;
  const auto ahead = RowsAhead<In>::of(block, setup);
  const std::int64_t length = block.columns.count;
  for (std::int64_t j = 0; j < block.rows.count; ++j) {
    const FilterTaps taps = filter_taps(block, filter, j);
    std::byte* dst = block.dst + j * block.rows.dst_stride;
    if (taps.count > kSumBlock || !fills_registers(d, length)) {
      fold_in_memory<In, Out>(d, Weigh{}, taps, dst, length);
    } else {
      const std::byte* last = taps.row(taps.count - 1);
      fold_in_registers<In, Out>(d, Weigh{}, taps, dst, length,
                                 [&](auto piece) RESPOOL_BODY { ahead.fetch(d, piece, last); });
    }
  }
}

// Rows are often short, so this loop keeps to what changes from one to the next.
template <class In, class Out, int kTaps>
void weigh_few(const Block& block, const Setup& setup) {
  const std::int64_t length = block.columns.count;
  if (!fills_registers(Floats{}, length)) return weigh_any<In, Out>(block, setup);
  FilterTaps taps = filter_taps(block, *setup.filter, 0);
  const std::int64_t pitch = setup.filter->pitch;
  const std::ptrdiff_t dst_stride = block.rows.dst_stride;
  std::byte* dst = block.dst;
  for (std::int64_t left = block.rows.count;; dst += dst_stride) {
    fold_in_registers<In, Out>(Floats{}, Weigh{}, hold<kTaps>(taps), dst, length, [](auto) {});
    if (--left == 0) break;
    taps.sources += pitch;
    taps.weights += pitch;
  }
}

}  // namespace
}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();

respool::Kernel respool::RESPOOL_TARGET::find_weigh(const Setup& setup) {
  return find_conversion<AllTypes, AllTypes>(setup, [&]<class In, class Out>() {
    switch (setup.filter->most_taps) {
      case 2:
        return weigh_few<In, Out, 2>;
      case 3:
        return weigh_few<In, Out, 3>;
      case 4:
        return weigh_few<In, Out, 4>;
      default:
        return weigh_any<In, Out>;
    }
  });
}
