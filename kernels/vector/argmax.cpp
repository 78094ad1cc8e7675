// Maxima across rows that carry their positions, and the int64 indices made from those.
#include "kernels/vector/pieces.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

using Ints = hn::RebindToSigned<Floats>;

// Positions travel as the bits of floats, so that they share the values' loads and selects.
template <bool kCarried, class Piece>
HWY_INLINE void argmax_piece(const Block& block, const Setup& setup, std::int64_t dilation,
                             std::int64_t j, Piece piece) {
  const Floats d;
  const Run run = block.runs[j];
  hn::Vec<Floats> best[Piece::kVectors];
  hn::Vec<Floats> where[Piece::kVectors];
  const auto visit = [&](std::int64_t source, auto take) RESPOOL_BODY {
    const std::byte* row = block.src + source * block.rows.src_stride;
    const auto here = hn::Set(
        Ints{}, static_cast<std::int32_t>((block.first_input + source) * block.rows.index_step));
    for (int i = 0; i < Piece::kVectors; ++i) {
      auto position = here;
      if constexpr (kCarried) {
        position = hn::Add(
            here, hn::BitCast(Ints{}, piece.template load<float>(row + setup.src_positions, i)));
      }
      take(i, piece.template load<float>(row, i), hn::BitCast(d, position));
    }
  };
  for (int i = 0; i < Piece::kVectors; ++i) {
    best[i] = hn::Set(d, -std::numeric_limits<float>::infinity());
    where[i] = hn::BitCast(d, hn::Set(Ints{}, std::numeric_limits<std::int32_t>::lowest()));
  }
  if (run.count > 0) {
    visit(run.first, [&](int i, auto value, auto position) RESPOOL_BODY {
      best[i] = value;
      where[i] = position;
    });
  }
  for (std::int64_t t = 1; t < run.count; ++t) {
    visit(run.first + t * dilation, [&](int i, auto value, auto position) RESPOOL_BODY {
      const auto stays = hn::Or(hn::Le(value, best[i]), hn::IsNaN(best[i]));
      best[i] = hn::IfThenElse(stays, best[i], value);
      where[i] = hn::IfThenElse(stays, where[i], position);
    });
  }
  std::byte* dst = block.dst + j * block.rows.dst_stride;
  piece.template store<float>(best, dst);
  piece.template store<float>(where, dst + setup.dst_positions);
}

template <bool kCarried>
void argmax(const Block& given, const Setup& given_setup) {
  const Block block = given;
  const Setup setup = given_setup;
  const std::int64_t dilation = setup.windows->dilation;
  for (std::int64_t j = 0; j < block.rows.count; ++j) {
    for_each_piece(Floats{}, block.columns.count, [&](auto piece) RESPOOL_BODY {
      argmax_piece<kCarried>(block, setup, dilation, j, piece);
    });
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
  const auto advance = hn::Set(d, kLanes<Longs> * step);
  for (std::int64_t y = 0; y < block.rows.count; ++y) {
    const auto* src = elements<std::int32_t>(block.src + y * block.rows.src_stride);
    std::byte* dst = block.dst + y * block.rows.dst_stride;
    const std::int64_t row_base = block.first_index + y * block.rows.index_step;
    for_each_piece(d, block.columns.count, [&]<class Piece>(Piece piece) RESPOOL_BODY {
      hn::Vec<Longs> found[Piece::kVectors];
      auto base = hn::Add(lane_bases, hn::Set(d, row_base + piece.x * step));
      for (int i = 0; i < Piece::kVectors; ++i, base = hn::Add(base, advance)) {
        const auto position =
            hn::PromoteTo(d, hn::LoadU(positions, src + piece.x + i * kLanes<Longs>));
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
