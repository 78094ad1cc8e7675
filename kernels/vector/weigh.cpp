// Interpolation across rows, in float32.
#include "kernels/params/weigh.hpp"
#include "kernels/vector/across.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

template <class In, class Out>
HWY_NOINLINE void weigh_any(const Block& given, const Weigh& params) {
  const Floats d;
  // Copies, since a store through std::byte could alias the originals.
  const Block block = given;
  const Filter filter = *params.filter;
  const auto ahead = RowsAhead<In>::of(block, params);
  const std::int64_t length = block.columns.count;
  for (std::int64_t j = 0; j < block.rows.count; ++j) {
    const FilterTaps taps = filter_taps(block, filter, j);
    std::byte* dst = block.dst + j * block.rows.dst_stride;
    const std::byte* last = taps.row(taps.count - 1);
    const auto fold = [&](const auto& which, auto piece) RESPOOL_BODY {
      ahead.fetch(d, piece, last);
      fold_in_registers<In, Out>(d, Weighted{}, which, piece, dst);
    };
    if (taps.count > kSumBlock || !fills_registers(d, length)) {
      fold_in_memory<In, Out>(d, Weighted{}, taps, dst, length);
    } else if (length >= 4 * kLanes<Floats> && are_adjacent(filter, taps)) {
      // Eight sums at once keep two multipliers busy. The last four may overlap.
      const AdjacentTaps adjacent{taps.row(0), taps.stride, taps.weights, taps.count};
      std::int64_t x = 0;
      for (; x <= length - 8 * kLanes<Floats>; x += 8 * kLanes<Floats>) {
        fold(adjacent, Whole<Floats, 8>{x});
      }
      for (; x < length; x += 4 * kLanes<Floats>) {
        fold(adjacent, Whole<Floats, 4>{std::min(x, length - 4 * kLanes<Floats>)});
      }
    } else {
      for_each_piece<kPartsAreCheap>(d, length,
                                     [&](auto piece) RESPOOL_BODY { fold(taps, piece); });
    }
  }
}

// Rows are often short, so this loop keeps to what changes from one to the next.
template <class In, class Out, int kTaps>
void weigh_few(const Block& block, const Weigh& params) {
  const std::int64_t length = block.columns.count;
  if (!fills_registers(Floats{}, length)) return weigh_any<In, Out>(block, params);
  const FilterTaps first = filter_taps(block, *params.filter, 0);
  const std::int64_t pitch = params.filter->pitch;
  const Loop rows = block.rows;
  const auto for_each_row = [&, dst = block.dst](const auto& visit) RESPOOL_BODY {
    FilterTaps taps = first;
    for (std::int64_t j = 0;; taps.sources += pitch, taps.weights += pitch) {
      visit(hold<kTaps>(taps), dst + j * rows.dst_stride);
      if (++j == rows.count) break;
    }
  };
  if (std::is_same_v<In, Out> && length < 4 * kLanes<Floats>) {
    // A row of a few vectors is one or two pieces, whose kind is chosen once for all rows.
    return for_each_remaining<kPartsAreCheap>(Floats{}, 0, length, [&](auto piece) RESPOOL_BODY {
      for_each_row([&](const HeldTaps<kTaps>& taps, std::byte* dst) RESPOOL_BODY {
        fold_in_registers<In, Out>(Floats{}, Weighted{}, taps, piece, dst);
      });
    });
  }
  const bool prefetches = std::is_same_v<Out, float> && params.streams_dst;
  for_each_row([&](const HeldTaps<kTaps>& taps, std::byte* dst) RESPOOL_BODY {
    for_each_piece<kPartsAreCheap>(Floats{}, length, [&](auto piece) RESPOOL_BODY {
      if (prefetches) prefetch_piece<Out>(Floats{}, piece, dst, kFarAhead);
      fold_in_registers<In, Out>(Floats{}, Weighted{}, taps, piece, dst);
    });
  });
}

}  // namespace

Kernel<Weigh> find_in_floats(const Weigh& params) {
  return find_conversion<AllTypes, AllTypes>(params, [&]<class In, class Out>() {
    switch (params.filter->most_taps) {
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

Kernel<Weigh> find(const Weigh& params) {
  const Kernel<Weigh> fixed = find_in_fixed_point(params);
  return fixed != nullptr ? fixed : find_in_floats(params);
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
