// Each vector of positions is widened to 64 bits, and the indices of its lanes' planes are added.
#include "kernels/pool/indices.hpp"

#include "kernels/simd/pieces.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::pool::RESPOOL_TARGET {
namespace {

using Longs = hn::ScalableTag<std::int64_t>;

template <class Position>
void indices(const Block& given, const Indices& /*params*/) {
  const Longs d;
  const Block block = given;
  const std::int64_t step = block.columns.index_step;
  const auto lane_bases = hn::Mul(hn::Iota(d, 0), hn::Set(d, step));
  const auto vector_step = hn::Set(d, kLanes<Longs> * step);
  for (std::int64_t y = 0; y < block.rows.count; ++y) {
    const std::byte* src = block.src + y * block.rows.src_stride;
    std::byte* dst = block.dst + y * block.rows.dst_stride;
    const std::int64_t row_base = block.first_index + y * block.rows.index_step;
    for_each_plain_piece(d, block.columns.count, [&]<class Piece>(Piece piece) RESPOOL_BODY {
      auto bases = hn::Add(hn::Set(d, row_base + piece.x * step), lane_bases);
      hn::Vec<Longs> found[Piece::kVectors];
      unrolled<Piece::kVectors>([&](int i) RESPOOL_BODY {
        const auto position = piece.template load<Position>(src, i);
        found[i] = hn::Or(hn::Add(bases, position), hn::BroadcastSignBit(position));
        bases = hn::Add(bases, vector_step);
      });
      piece.template store<std::int64_t>(found, dst);
    });
  }
}

}  // namespace

Kernel<Indices> find(const Indices& params) {
  return params.wide ? indices<std::int64_t> : indices<std::int32_t>;
}

}  // namespace respool::pool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
