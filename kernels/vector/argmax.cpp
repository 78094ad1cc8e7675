// Maxima across rows that carry their positions, and the int64 indices made from those.
#include "kernels/vector/ops.hpp"
#include "kernels/vector/pieces.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

using Ints = hn::RebindToSigned<Floats>;

// The source rows of one output row, in row-major order: `count` of them for each outer tap.
struct Candidates {
  const std::byte* src;
  std::int64_t position;
  std::int64_t count;
  std::ptrdiff_t spacing;
  std::int64_t position_spacing;
  std::span<const OuterTap> outer;
};

// Positions travel as the bits of floats, so that they share the values' loads and selects.
template <bool kCarried, class Piece>
HWY_INLINE void find_best(const Candidates& from, std::ptrdiff_t src_positions, Piece piece,
                          hn::Vec<Floats> (&best)[Piece::kVectors],
                          hn::Vec<Floats> (&where)[Piece::kVectors]) {
  const Floats d;
  bool first = true;
  for (const OuterTap& outer : from.outer) {
    for (std::int64_t t = 0; t < from.count; ++t, first = false) {
      const std::byte* row = from.src + outer.offset + t * from.spacing;
      const auto here = hn::Set(Ints{}, static_cast<std::int32_t>(outer.position + from.position +
                                                                  t * from.position_spacing));
      const auto position = [&](int i) RESPOOL_BODY {
        if constexpr (!kCarried) return hn::BitCast(d, here);
        return hn::BitCast(
            d,
            hn::Add(here, hn::BitCast(Ints{}, piece.template load<float>(row + src_positions, i))));
      };
      for (int i = 0; first && i < Piece::kVectors; ++i) {
        best[i] = piece.template load<float>(row, i);
        where[i] = position(i);
      }
      for (int i = 0; !first && i < Piece::kVectors; ++i) {
        challenge(best[i], where[i], piece.template load<float>(row, i), position(i));
      }
    }
  }
}

template <bool kCarried>
void argmax(const Block& given, const Setup& setup) {
  const Floats d;
  const Block block = given;
  const std::ptrdiff_t src_positions = setup.src_positions;
  const std::ptrdiff_t dst_positions = setup.dst_positions;
  const std::int64_t stride = setup.windows->stride;
  std::int64_t j = 0;
  for (const Run run : block.runs) {
    const std::int64_t dilation = run.count > 1 ? setup.windows->dilation : 0;
    for (std::int64_t i = 0; i < run.outputs; ++i, ++j) {
      const std::int64_t first = run.count > 0 ? run.first + i * stride : 0;
      const Candidates from{block.src + first * block.rows.src_stride,
                            (block.first_input + first) * block.rows.index_step,
                            run.count,
                            dilation * block.rows.src_stride,
                            dilation * block.rows.index_step,
                            block.outer_taps};
      std::byte* dst = block.dst + j * block.rows.dst_stride;
      for_each_piece(d, block.columns.count, [&]<class Piece>(Piece piece) RESPOOL_BODY {
        hn::Vec<Floats> best[Piece::kVectors];
        hn::Vec<Floats> where[Piece::kVectors];
        for (auto& value : best) value = hn::Set(d, -std::numeric_limits<float>::infinity());
        for (auto& position : where) {
          position = hn::BitCast(d, hn::Set(Ints{}, std::numeric_limits<std::int32_t>::lowest()));
        }
        find_best<kCarried>(from, src_positions, piece, best, where);
        piece.template store<float>(best, dst);
        piece.template store<float>(where, dst + dst_positions);
      });
    }
  }
}

void indices(const Block& given, const Setup& /*setup*/) {
  using Longs = hn::ScalableTag<std::int64_t>;
  const Longs d;
  const hn::Rebind<std::int32_t, Longs> positions;
  const Block block = given;
  const std::int64_t step = block.columns.index_step;
  HWY_ALIGN std::int64_t ramp[kLanes<Longs>];
  for (int i = 0; i < kLanes<Longs>; ++i) ramp[i] = i * step;
  const auto lane_bases = hn::Load(d, ramp);

  for (std::int64_t y = 0; y < block.rows.count; ++y) {
    const auto* src = elements<std::int32_t>(block.src + y * block.rows.src_stride);
    std::byte* dst = block.dst + y * block.rows.dst_stride;
    const std::int64_t row_base = block.first_index + y * block.rows.index_step;
    for_each_piece(d, block.columns.count, [&]<class Piece>(Piece piece) RESPOOL_BODY {
      hn::Vec<Longs> found[Piece::kVectors];
      for (int i = 0; i < Piece::kVectors; ++i) {
        const auto base = hn::Add(lane_bases, hn::Set(d, row_base + piece.at(i) * step));
        const auto position = hn::PromoteTo(d, hn::LoadU(positions, src + piece.at(i)));
        found[i] = hn::Or(hn::Add(base, position), hn::BroadcastSignBit(position));
      }
      piece.template store<std::int64_t>(found, dst);
    });
  }
}

}  // namespace
}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();

respool::Kernel respool::RESPOOL_TARGET::find_argmax(const Setup& setup) {
  if (setup.shape == Shape::indices) return indices;
  if (setup.src_type != DataType::float32 || setup.dst_type != DataType::float32) return nullptr;
  return setup.src_positions != 0 ? argmax<true> : argmax<false>;
}
