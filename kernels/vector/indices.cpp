// Positions within a plane to int64 indices.
#include "kernels/params/indices.hpp"
#include "kernels/vector/pieces.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

using Longs = hn::ScalableTag<std::int64_t>;

template <class V>
HWY_INLINE hn::Vec<Longs> as_longs(V positions) {
  if constexpr (sizeof(hn::TFromV<V>) == 8) {
    return positions;
  } else {
    return hn::PromoteTo(Longs{}, positions);
  }
}

template <class Position, bool kMayBeEmpty = true>
void indices(const Block& given, const Indices& /*params*/) {
  const Longs d;
  const hn::Rebind<Position, Longs> positions;
  const Block block = given;
  const std::int64_t step = block.columns.index_step;
  HWY_ALIGN std::int64_t ramp[4 * kLanes<Longs>];
  for (int i = 0; i < 4 * kLanes<Longs>; ++i) ramp[i] = i * step;
  hn::Vec<Longs> lane_bases[4];
  unrolled<4>([&](int i) RESPOOL_BODY { lane_bases[i] = hn::Load(d, ramp + i * kLanes<Longs>); });

  for (std::int64_t y = 0; y < block.rows.count; ++y) {
    const auto* src = elements<Position>(block.src + y * block.rows.src_stride);
    std::byte* dst = block.dst + y * block.rows.dst_stride;
    const std::int64_t row_base = block.first_index + y * block.rows.index_step;
    for_each_plain_piece(d, block.columns.count, [&]<class Piece>(Piece piece) RESPOOL_BODY {
      const Position* from = as_base<Piece::kVectors>(src + piece.x);
      const auto base = hn::Set(d, row_base + piece.x * step);
      hn::Vec<Longs> found[Piece::kVectors];
      unrolled<Piece::kVectors>([&](int i) RESPOOL_BODY {
        const auto position = as_longs(hn::LoadU(positions, from + i * kLanes<Longs>));
        found[i] = hn::Add(hn::Add(base, lane_bases[i]), position);
        if (kMayBeEmpty) found[i] = hn::Or(found[i], hn::BroadcastSignBit(position));
      });
      piece.template store<std::int64_t>(found, dst);
    });
  }
}

}  // namespace

Kernel<Indices> find(const Indices& params) {
  if (params.wide) return indices<std::int64_t>;
  return params.may_be_empty ? indices<std::int32_t> : indices<std::int32_t, false>;
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
