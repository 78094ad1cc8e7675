// Indices are compared in 32-bit lanes. Each lane holds an input and its place within its cell, and
// each place of the cell then takes the input where the two are equal.
#include "kernels/unpool/spread.hpp"

#include "kernels/simd/pieces.hpp"
#include "kernels/simd/prefetch.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::unpool::RESPOOL_TARGET {
namespace {

// Reading the indices bounds the speed, so wider vectors would only rule out short rows.
using Places = hn::CappedTag<std::uint32_t, kFewestSpreadColumns>;
using IndexBytes = hn::Repartition<std::uint8_t, Places>;

HWY_INLINE hn::Vec<Places> every_place(std::int64_t place) {
  return hn::Set(Places{}, static_cast<std::uint32_t>(place));
}

// Calls `visit(y, x, places, high)` for each vector of indices. `places` are their low halves,
// counted from each cell's first index, and `high` the rest. The last of a row may overlap.
template <class Visit>
HWY_INLINE void for_each_index_vector(const Block& block, const CellRows cells,
                                      const Visit& visit) {
  const Places d;
  const Loop rows = block.rows;
  const std::int64_t step = block.columns.index_step;
  const std::int64_t first_index = block.first_index;
  const auto lane_steps = hn::Mul(hn::Iota(d, 0), every_place(step));
  for (std::int64_t y = 0; y < rows.count; ++y) {
    for (std::int64_t next = 0; next < cells.columns; next += kLanes<Places>) {
      const std::int64_t x = std::min(next, cells.columns - kLanes<Places>);
      const std::uint8_t* from =
          elements<std::uint8_t>(cells.indices + y * cells.index_row_stride) +
          x * sizeof(std::int64_t);
      const auto left = hn::BitCast(d, hn::LoadU(IndexBytes{}, from));
      const auto right = hn::BitCast(d, hn::LoadU(IndexBytes{}, from + kLanes<IndexBytes>));
      const auto firsts =
          hn::Add(lane_steps, every_place(first_index + y * rows.index_step + x * step));
      visit(y, x, hn::Sub(hn::ConcatEven(d, right, left), firsts), hn::ConcatOdd(d, right, left));
    }
  }
}

void find_strays(const Block& block, const Strays& params) {
  const Places d;
  const std::span<const OuterTap> taps = block.outer_taps;
  auto farthest = hn::Zero(d);
  auto high_bits = hn::Zero(d);
  const auto measure = [&](std::int64_t, std::int64_t, auto places, auto high) RESPOOL_BODY {
    // How far each place lies into the nearest row of its cell. Before a row, that wraps round.
    auto nearest = places;
    for (const OuterTap& tap : taps.subspan(1)) {
      nearest = hn::Min(nearest, hn::Sub(places, every_place(tap.position)));
    }
    farthest = hn::Max(farthest, nearest);
    high_bits = hn::Or(high_bits, high);
  };
  for_each_index_vector(block, params, measure);
  *params.found |= !hn::AllTrue(
      d, hn::And(hn::Lt(farthest, every_place(params.width)), hn::Eq(high_bits, hn::Zero(d))));
}

template <class T>
HWY_INLINE hn::Vec<Places> load_in_places(const std::byte* from) {
  const hn::Rebind<T, Places> d;
  const auto values = hn::BitCast(
      d, hn::LoadU(hn::Repartition<std::uint8_t, decltype(d)>{}, elements<std::uint8_t>(from)));
  if constexpr (sizeof(T) == 4) {
    return values;
  } else {
    return hn::PromoteTo(Places{}, values);
  }
}

template <class T>
HWY_INLINE void store_from_places(hn::Vec<Places> values, std::byte* to) {
  const hn::Rebind<T, Places> d;
  const hn::Repartition<std::uint8_t, decltype(d)> bytes;
  if constexpr (sizeof(T) == 4) {
    hn::StoreU(hn::BitCast(bytes, values), bytes, elements<std::uint8_t>(to));
  } else {
    hn::StoreU(hn::BitCast(bytes, hn::TruncateTo(d, values)), bytes, elements<std::uint8_t>(to));
  }
}

template <class T, int kCellWidth>
void spread(const Block& block, const Spread& params) {
  const Places d;
  const Loop rows = block.rows;
  const std::span<const OuterTap> taps = block.outer_taps;
  const std::byte* const src = block.src;
  std::byte* const dst = block.dst;
  const bool fetches = params.streams_dst;
  for_each_index_vector(
      block, params, [&](std::int64_t y, std::int64_t x, auto places, auto) RESPOOL_BODY {
        const auto values = load_in_places<T>(src + y * rows.src_stride + x * sizeof(T));
        std::byte* cells = dst + y * rows.dst_stride + x * kCellWidth * sizeof(T);
        for (const OuterTap tap : taps) {
          const auto kept_at = [&](std::int64_t place) RESPOOL_BODY {
            return hn::IfThenElseZero(hn::Eq(places, every_place(place)), values);
          };
          std::byte* to = cells + tap.offset;
          const auto left = kept_at(tap.position);
          if constexpr (kCellWidth == 1) {
            store_from_places<T>(left, to);
          } else {
            const auto right = kept_at(tap.position + 1);
            store_from_places<T>(hn::InterleaveWholeLower(d, left, right), to);
            store_from_places<T>(hn::InterleaveWholeUpper(d, left, right),
                                 to + kLanes<Places> * sizeof(T));
          }
          if (fetches)
            Lookahead::at(to, kFarAhead).fetch<kCellWidth * kLanes<Places> * sizeof(T)>();
        }
      });
}

template <class T>
Kernel<Spread> spread_of_width(std::int64_t width) {
  return width == 1 ? spread<T, 1> : spread<T, 2>;
}

}  // namespace

Kernel<Strays> find(const Strays& /*params*/) { return find_strays; }

Kernel<Spread> find(const Spread& params) {
  if (params.element_bytes == 1) return spread_of_width<std::uint8_t>(params.width);
  if (params.element_bytes == 2) return spread_of_width<std::uint16_t>(params.width);
  return spread_of_width<std::uint32_t>(params.width);
}

}  // namespace respool::unpool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
