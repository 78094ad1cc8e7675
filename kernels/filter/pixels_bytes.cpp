// A piece of the channels walks along the whole output row. It holds the folded source pixel on its
// left and the rise from there to the one on its right, so each output takes a single product.
#include "kernels/filter/pixels_bytes.hpp"

#include <utility>

#include "kernels/filter/fixed_point_simd.hpp"
#include "kernels/simd/walk.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::filter::RESPOOL_TARGET {
namespace {

// Vector i of a piece of samples, ready for a rounded product. Two vectors come from one load of
// bytes, in the order in which pack_blocks() will collect them again.
template <class D, class Piece>
HWY_INLINE hn::Vec<D> load_levels(D d, Piece piece, const std::byte* row, int i, int middle) {
  if constexpr (Piece::kVectors == 1) {
    return for_product(load_shorts<std::uint8_t>(piece, row, i), middle);
  } else {
    const hn::Repartition<std::int8_t, D> bytes;
    const auto levels = as_samples(
        hn::LoadU(bytes, piece.template start<std::int8_t>(row) + piece.offset(i & -2)), middle);
    return hn::BitCast(d, i % 2 == 0 ? hn::InterleaveLower(bytes, hn::Zero(bytes), levels)
                                     : hn::InterleaveUpper(bytes, hn::Zero(bytes), levels));
  }
}

template <class Piece, class V>
HWY_INLINE void store_levels(Piece piece, const V (&values)[Piece::kVectors], int middle,
                             std::byte* row) {
  if constexpr (Piece::kVectors == 1) {
    const V levels[] = {hn::ShiftRight<kFractionBits>(values[0])};
    store_shorts<std::uint8_t>(piece, levels, middle, row);
  } else {
    const hn::Repartition<std::int8_t, hn::DFromV<V>> bytes;
    unrolled<Piece::kVectors / 2>([&](int i) RESPOOL_BODY {
      hn::StoreU(as_samples(pack_levels(values[2 * i], values[2 * i + 1]), middle), bytes,
                 piece.template start<std::int8_t>(row) + piece.offset(2 * i));
    });
  }
}

// Walks one piece of the channels along output row y.
template <class D, class Piece>
HWY_NOINLINE void walk_byte_piece(const Block& block, const PixelsBytes& params, std::int64_t y,
                                  Piece piece) {
  constexpr int kVectors = Piece::kVectors;
  const D d;
  const Filter& filter = *params.first;
  const Range& range = *block.planes.range;
  const std::int64_t entry = (range.out_begin + y) * filter.pitch;
  const int middle = middle_of(params.src_type);
  const Loop pixels = block.rows;
  const std::byte* rows[2];
  hn::Vec<D> weights[2];
  unrolled<2>([&](int t) RESPOOL_BODY {
    rows[t] = block.src + (filter.sources[entry + t] - range.in_begin) * block.planes.src_stride;
    weights[t] = hn::Set(d, filter.fixed.weights[entry + t]);
  });
  const auto fold_rows = [&](std::int64_t source, int i) RESPOOL_BODY {
    // The half that rounds the result is added here, since a blend carries it through unchanged.
    auto sum = hn::Set(d, 1 << (kFractionBits - 1));
    unrolled<2>([&](int t) RESPOOL_BODY {
      const auto x = load_levels(d, piece, rows[t] + source * pixels.src_stride, i, middle);
      sum = hn::Add(sum, hn::MulFixedPoint15(x, weights[t]));
    });
    return sum;
  };
  std::byte* dst = block.dst + y * block.planes.dst_stride;
  auto course = FilterCourse<2, std::int16_t>::of(params.walked, *pixels.range);
  for (std::int64_t outputs = pixels.count;;) {
    hn::Vec<D> left[kVectors];
    hn::Vec<D> rise[kVectors];
    std::int64_t turn = course.last_turn();
    std::int64_t source = course.source(turn - 1);
    unrolled<kVectors>([&](int i) RESPOOL_BODY { left[i] = fold_rows(source, i); });
    // For as long as each output shares a tap with the one before.
    for (;;) {
      const std::int64_t previous = std::exchange(source, course.source(turn));
      // An output that falls on a source takes it for both taps.
      if (source == previous) {
        unrolled<kVectors>([&](int i) RESPOOL_BODY { rise[i] = hn::Zero(d); });
      } else {
        unrolled<kVectors>([&](int i)
                               RESPOOL_BODY { rise[i] = hn::Sub(fold_rows(source, i), left[i]); });
      }
      do {
        hn::Vec<D> results[kVectors];
        unrolled<kVectors>([&](int i) RESPOOL_BODY {
          results[i] = hn::Add(left[i], hn::MulFixedPoint15(rise[i], hn::Set(d, course.weight(1))));
        });
        store_levels(piece, results, middle, dst);
        if (--outputs == 0) return;
        dst += pixels.dst_stride;
        course.advance();
      } while (course.last_turn() == turn);
      if (course.last_turn() != ++turn) break;
      unrolled<kVectors>([&](int i) RESPOOL_BODY { left[i] = hn::Add(left[i], rise[i]); });
    }
  }
}

// One kernel serves both signs, which differ only in their mid-range.
template <std::size_t kSampleBytes>
void pixels_bytes(const Block& block, const PixelsBytes& params) {
  with_short_pieces<kRegisters / 4 / kSampleBytes>(
      block.columns.count, [&]<class D>(D /*d*/, const auto& pieces) RESPOOL_BODY {
        for (std::int64_t y = 0; y < block.planes.count; ++y) {
          pieces([&](auto piece) RESPOOL_BODY { walk_byte_piece<D>(block, params, y, piece); });
        }
      });
}

}  // namespace

Kernel<PixelsBytes> find(const PixelsBytes& params) {
  return find_typed<PixelsBytes>(params,
                                 []<class T, class /*Out*/>() { return pixels_bytes<sizeof(T)>; });
}

}  // namespace respool::filter::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
