// Maxima across rows that carry their positions.
#include "kernels/params/argmax.hpp"
#include "kernels/vector/wide.hpp"
#include "kernels/vector/widener.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

// The source rows of one output row, in row-major order: `count` of them for each outer tap.
struct Candidates {
  const std::byte* src;
  std::int64_t position;
  std::int64_t count;
  std::int64_t spacing;
  std::int64_t position_spacing;
  std::span<const OuterTap> outer;
};

// A source has no positions yet, and may then be of another type; or it carries them, and they may
// then decide ties.
enum class Source { plain, converted, carried, tied };

template <class T, Source kSource, class Piece, class V>
HWY_INLINE void find_best(const Candidates& from, std::int64_t src_positions, Widener<T>& widener,
                          Piece piece, V (&best)[Piece::kVectors], V (&where)[Piece::kVectors]) {
  bool first = true;
  for (const OuterTap& outer : from.outer) {
    for (std::int64_t t = 0; t < from.count; ++t, first = false) {
      const std::byte* row = from.src + outer.offset + t * from.spacing;
      const V here =
          as_positions(hn::DFromV<V>{}, outer.position + from.position + t * from.position_spacing);
      const auto position = [&](int i) RESPOOL_BODY {
        if constexpr (kSource < Source::carried) return here;
        return add_positions(here, piece.template load<T>(row + src_positions, i));
      };
      const auto value = [&]() RESPOOL_BODY {
        if constexpr (kSource == Source::converted) {
          return widener.vectors(row, piece);
        } else {
          return [&](int i) RESPOOL_BODY { return piece.template load<T>(row, i); };
        }
      }();
      if (first) {
        unrolled<Piece::kVectors>([&](int i) RESPOOL_BODY {
          best[i] = value(i);
          where[i] = position(i);
        });
      } else {
        unrolled<Piece::kVectors>([&](int i) RESPOOL_BODY {
          challenge<kSource == Source::tied>(best[i], where[i], value(i), position(i));
        });
      }
    }
  }
}

template <class T, Source kSource>
void argmax(const Block& given, const Argmax& params) {
  using D = hn::ScalableTag<T>;
  const D d;
  const Block block = given;
  const Positions positions = params.positions;
  Widener<T> widener(params);
  constexpr bool kPlain = kSource != Source::plain || sizeof(T) == 8;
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
      for_each_piece<true, kPlain>(
          d, block.columns.count, [&]<class Piece>(Piece piece) RESPOOL_BODY {
            hn::Vec<D> best[Piece::kVectors];
            hn::Vec<D> where[Piece::kVectors];
            for (auto& value : best) value = Max<false>::identity(d);
            for (auto& position : where) position = no_positions(d);
            find_best<T, kSource>(from, positions.src, widener, piece, best, where);
            piece.template store<T>(best, dst);
            piece.template store<T>(where, dst + positions.dst);
          });
    }
  }
}

}  // namespace

Kernel<Argmax> find(const Argmax& params) {
  const auto make = [&]<class T>() {
    if (params.positions.break_ties) return argmax<T, Source::tied>;
    if (params.positions.src != 0) return argmax<T, Source::carried>;
    if constexpr (std::is_floating_point_v<T>) {
      if (params.src_type != params.dst_type) return argmax<T, Source::converted>;
    }
    return argmax<T, Source::plain>;
  };
  return params.precise ? find_wide_type(params.dst_type, make) : make.operator()<float>();
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
