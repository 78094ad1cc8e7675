// Maxima across rows with their positions; vertical.hpp has the formula. Each lane holds the best
// value so far and where it was found, and each source row challenges those in turn.
#include "kernels/pool/folds_simd.hpp"
#include "kernels/pool/vertical.hpp"
#include "kernels/simd/widener.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::pool::RESPOOL_TARGET {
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

// `kIsFirst` promises the usual source, which has no positions yet and needs no converting.
template <class T, bool kIsFirst, class Piece>
HWY_INLINE void find_best(const Candidates& from, const Positions& positions, Widener<T>& widener,
                          Piece piece, std::byte* dst) {
  const hn::ScalableTag<T> d;
  hn::Vec<decltype(d)> best[Piece::kVectors];
  hn::Vec<decltype(d)> where[Piece::kVectors];
  for (auto& value : best) value = Max<false>::identity(d);
  for (auto& position : where) position = no_positions(d);
  bool is_first_tap = true;
  for (const OuterTap& outer : from.outer) {
    for (std::int64_t t = 0; t < from.count; ++t, is_first_tap = false) {
      const std::byte* row = from.src + outer.offset + t * from.spacing;
      const auto here = as_positions(d, outer.position + from.position + t * from.position_spacing);
      const auto take = [&](const auto& value, const auto& position) RESPOOL_BODY {
        unrolled<Piece::kVectors>([&](int i) RESPOOL_BODY {
          if (is_first_tap) {
            best[i] = value(i);
            where[i] = position(i);
          } else {
            challenge(best[i], where[i], value(i), position(i), !kIsFirst && positions.break_ties);
          }
        });
      };
      const auto load = [&](int i) RESPOOL_BODY { return piece.template load<T>(row, i); };
      const auto own = [&](int /*i*/) RESPOOL_BODY { return here; };
      if constexpr (kIsFirst) {
        take(load, own);
      } else if (positions.src == 0) {
        take(widener.vectors(row, piece), own);
      } else {
        take(load, [&](int i) RESPOOL_BODY {
          return add_positions(here, piece.template load<T>(row + positions.src, i));
        });
      }
    }
  }
  piece.template store<T>(best, dst);
  piece.template store<T>(where, dst + positions.dst);
}

template <class T, bool kIsFirst>
void vertical_indices(const Block& given, const VerticalIndices& params) {
  const Block block = given;
  const Loop& rows = block.rows;
  const Positions positions = params.positions;
  const std::int64_t stride = params.windows->stride;
  Widener<T> widener(params);
  std::int64_t j = 0;
  for (const Run run : rows.range->runs) {
    const std::int64_t dilation = run.count > 1 ? params.windows->dilation : 0;
    for (std::int64_t i = 0; i < run.outputs; ++i, ++j) {
      const std::int64_t first = run.count > 0 ? run.first + i * stride : 0;
      const Candidates from{block.src + first * rows.src_stride,
                            (rows.range->in_begin + first) * rows.index_step,
                            run.count,
                            dilation * rows.src_stride,
                            dilation * rows.index_step,
                            block.outer_taps};
      for_each_piece<true, !kIsFirst>(hn::ScalableTag<T>{}, block.columns.count,
                                      [&](auto piece) RESPOOL_BODY {
                                        find_best<T, kIsFirst>(from, positions, widener, piece,
                                                               block.dst + j * rows.dst_stride);
                                      });
    }
  }
}

}  // namespace

Kernel<VerticalIndices> find(const VerticalIndices& params) {
  return find_typed<VerticalIndices>(params, [&]<class In, class Out>() {
    constexpr bool kIsUsual = std::is_same_v<In, float> && std::is_same_v<Out, float>;
    return params.positions.src == 0 ? vertical_indices<Out, kIsUsual>
                                     : vertical_indices<Out, false>;
  });
}

}  // namespace respool::pool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
