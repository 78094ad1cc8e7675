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

template <class Position>
void indices(const Block& given, const Indices& /*params*/) {
  const Longs d;
  const hn::Rebind<Position, Longs> positions;
  const Block block = given;
  const std::int64_t step = block.columns.index_step;
  HWY_ALIGN std::int64_t ramp[kLanes<Longs>];
  for (int i = 0; i < kLanes<Longs>; ++i) ramp[i] = i * step;
  const auto lane_bases = hn::Load(d, ramp);

  for (std::int64_t y = 0; y < block.rows.count; ++y) {
    const auto* src = elements<Position>(block.src + y * block.rows.src_stride);
    std::byte* dst = block.dst + y * block.rows.dst_stride;
    const std::int64_t row_base = block.first_index + y * block.rows.index_step;
    for_each_plain_piece(d, block.columns.count, [&]<class Piece>(Piece piece) RESPOOL_BODY {
      hn::Vec<Longs> found[Piece::kVectors];
      for (int i = 0; i < Piece::kVectors; ++i) {
        const auto base = hn::Add(lane_bases, hn::Set(d, row_base + piece.at(i) * step));
        const auto position = as_longs(hn::LoadU(positions, src + piece.at(i)));
        found[i] = hn::Or(hn::Add(base, position), hn::BroadcastSignBit(position));
      }
      piece.template store<std::int64_t>(found, dst);
    });
  }
}

}  // namespace

Kernel<Indices> find(const Indices& params) {
  return params.wide ? indices<std::int64_t> : indices<std::int32_t>;
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
