// Maxima across rows that carry their positions.
#include "kernels/params/argmax.hpp"
#include "kernels/vector/wide.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

// The source rows of one output row, in row-major order: `count` of them for each outer tap.
struct Candidates {
  const std::byte* src;
  std::int64_t position;
  std::int64_t count;
  std::ptrdiff_t spacing;
  std::int64_t position_spacing;
  std::span<const OuterTap> outer;
};

// Positions travel as the bits of values, so that they share their loads and selects.
template <class T, bool kCarried, class Piece, class V>
HWY_INLINE void find_best(const Candidates& from, std::ptrdiff_t src_positions, Piece piece,
                          V (&best)[Piece::kVectors], V (&where)[Piece::kVectors]) {
  using D = hn::ScalableTag<T>;
  using Ints = hn::RebindToSigned<D>;
  using Position = hn::TFromD<Ints>;
  const D d;
  bool first = true;
  for (const OuterTap& outer : from.outer) {
    for (std::int64_t t = 0; t < from.count; ++t, first = false) {
      const std::byte* row = from.src + outer.offset + t * from.spacing;
      const auto here = hn::Set(Ints{}, static_cast<Position>(outer.position + from.position +
                                                              t * from.position_spacing));
      const auto position = [&](int i) RESPOOL_BODY {
        if constexpr (!kCarried) return hn::BitCast(d, here);
        return hn::BitCast(
            d, hn::Add(here, hn::BitCast(Ints{}, piece.template load<T>(row + src_positions, i))));
      };
      for (int i = 0; first && i < Piece::kVectors; ++i) {
        best[i] = piece.template load<T>(row, i);
        where[i] = position(i);
      }
      for (int i = 0; !first && i < Piece::kVectors; ++i) {
        challenge(best[i], where[i], piece.template load<T>(row, i), position(i));
      }
    }
  }
}

template <class T, bool kCarried>
void argmax(const Block& given, const Argmax& params) {
  using D = hn::ScalableTag<T>;
  using Ints = hn::RebindToSigned<D>;
  using Position = hn::TFromD<Ints>;
  const D d;
  const Block block = given;
  const std::ptrdiff_t src_positions = params.src_positions;
  const std::ptrdiff_t dst_positions = params.dst_positions;
  const std::int64_t stride = params.windows->stride;
  const std::int64_t first_input = block.rows.range->in_begin;
  std::int64_t j = 0;
  for (const Run run : block.rows.range->runs) {
    const std::int64_t dilation = run.count > 1 ? params.windows->dilation : 0;
    for (std::int64_t i = 0; i < run.outputs; ++i, ++j) {
      const std::int64_t first = run.count > 0 ? run.first + i * stride : 0;
      const Candidates from{block.src + first * block.rows.src_stride,
                            (first_input + first) * block.rows.index_step,
                            run.count,
                            dilation * block.rows.src_stride,
                            dilation * block.rows.index_step,
                            block.outer_taps};
      std::byte* dst = block.dst + j * block.rows.dst_stride;
      for_each_piece(d, block.columns.count, [&]<class Piece>(Piece piece) RESPOOL_BODY {
        hn::Vec<D> best[Piece::kVectors];
        hn::Vec<D> where[Piece::kVectors];
        for (auto& value : best) value = Max<false>::identity(d);
        for (auto& position : where) {
          position = hn::BitCast(d, hn::Set(Ints{}, std::numeric_limits<Position>::lowest()));
        }
        find_best<T, kCarried>(from, src_positions, piece, best, where);
        piece.template store<T>(best, dst);
        piece.template store<T>(where, dst + dst_positions);
      });
    }
  }
}

}  // namespace

Kernel<Argmax> find(const Argmax& params) {
  const auto make = [&]<class T>() {
    return params.src_positions != 0 ? argmax<T, true> : argmax<T, false>;
  };
  return params.precise ? find_wide_type(params.src_type, make) : make.operator()<float>();
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
