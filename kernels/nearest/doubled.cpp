// Each vector of the source makes two of the output, by a byte shuffle that is the same all along
// the row. Only that shuffle depends on the size of a pixel.
#include "kernels/nearest/doubled.hpp"

#include "kernels/simd/blocks.hpp"
#include "kernels/simd/prefetch.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::nearest::RESPOOL_TARGET {
namespace {

// A shuffle stays within blocks. So for vector i of a piece's output, each block must be given the
// eight bytes that it doubles, in the half where its places look for them.
template <class Piece>
HWY_INLINE hn::Vec<Bytes> sources_of(Piece piece, const std::byte* row, int i) {
  const Bytes d;
  if constexpr (kLanes<Bytes> == 2 * kBlockBytes) {
    return hn::LoadDup128(
        d, piece.template start<std::uint8_t>(row) + piece.offset(i / 2) + i % 2 * kBlockBytes);
  }
  const auto whole = piece.template load<std::uint8_t>(row, i / 2);
  if constexpr (kLanes<Bytes> == kBlockBytes) return whole;
  const hn::Repartition<std::uint64_t, Bytes> eights;
  const auto parts = hn::BitCast(eights, whole);
  return hn::BitCast(d, i % 2 == 0 ? hn::InterleaveWholeLower(eights, parts, parts)
                                   : hn::InterleaveWholeUpper(eights, parts, parts));
}

// Stores that pass the caches go in the order of memory. So the output rows are made one at a time,
// even where two have the same source.
[[maybe_unused]] void double_past_caches(const Block& block, std::int64_t length,
                                         const hn::Vec<Bytes> (&places)[2]) {
  for (std::int64_t p = 0; p < block.planes.count; ++p) {
    for (std::int64_t y = 0; y < block.rows.count; ++y) {
      const std::byte* src = block.src + block.planes.src_offset(p) + block.rows.src_offset(y);
      std::byte* dst = block.dst + p * block.planes.dst_stride + y * block.rows.dst_stride;
      for (std::int64_t x = 0; x < length; x += kLanes<Bytes>) {
        unrolled<2>([&](int i) RESPOOL_BODY {
          hn::Stream(hn::TableLookupBytes(sources_of(Whole<Bytes, 1>{x}, src, i), places[i]),
                     Bytes{}, elements<std::uint8_t>(dst) + 2 * x + i * kLanes<Bytes>);
        });
      }
    }
  }
}

// How many source rows, from the first, are each taken twice in turn. That is usually all of them,
// and a short row is made sooner than its pick could be looked up.
[[maybe_unused]] std::int64_t leading_pairs(const Loop& rows) {
  if (rows.picks == nullptr) return 0;
  std::int64_t y = 0;
  while (y < rows.count && rows.picks[y] == rows.picks[0] + y / 2) ++y;
  return y / 2;
}

[[maybe_unused]] void doubled(const Block& given, const Doubled& params) {
  const Bytes d;
  const Block block = given;
  const bool prefetches = params.streams_dst;
  hn::Vec<Bytes> places[2];
  for (int half = 0; half < 2; ++half) {
    const auto output = hn::Iota(d, half * kLanes<Bytes>);
    const auto within_pixel = hn::Set(d, static_cast<std::uint8_t>(params.pixel_bytes - 1));
    const auto source = hn::BitwiseIfThenElse(within_pixel, output, hn::ShiftRight<1>(output));
    places[half] = hn::And(source, hn::Set(d, kBlockBytes - 1));
  }
  const auto double_piece = [&]<class Piece>(Piece piece, auto copies, const std::byte* src,
                                             std::byte* dst) RESPOOL_BODY {
    hn::Vec<Bytes> results[2 * Piece::kVectors];
    unrolled<2 * Piece::kVectors>([&](int i) RESPOOL_BODY {
      results[i] = hn::TableLookupBytes(sources_of(piece, src, i), places[i % 2]);
    });
    unrolled<copies>([&](int copy) RESPOOL_BODY {
      std::byte* start = opaque(dst + copy * block.rows.dst_stride + 2 * piece.at(0));
      unrolled<2 * Piece::kVectors>([&](int i) RESPOOL_BODY {
        hn::StoreU(results[i], d,
                   elements<std::uint8_t>(start) + 2 * piece.offset(i / 2) + i % 2 * kLanes<Bytes>);
      });
      if (prefetches) Lookahead::at(start, 4 * kFarAhead).template fetch<sizeof results>();
    });
  };
  const std::int64_t length = block.columns.count / 2 * params.pixel_bytes;
  if (params.overflows_caches &&
      is_whole_lines(block.dst, length, block.rows.dst_stride, block.planes.dst_stride)) {
    return double_past_caches(block, length, places);
  }
  const Loop& rows = block.rows;
  const std::int64_t pairs = leading_pairs(rows);
  with_row_pieces(d, length, [&](const auto& pieces) RESPOOL_BODY {
    const auto double_row = [&](auto copies, const std::byte* src, std::byte* dst) RESPOOL_BODY {
      pieces([&](auto piece) RESPOOL_BODY { double_piece(piece, copies, src, dst); });
    };
    for (std::int64_t p = 0; p < block.planes.count; ++p) {
      const std::byte* const plane = block.src + block.planes.src_offset(p);
      const std::byte* src = plane + rows.src_offset(0);
      std::byte* dst = block.dst + p * block.planes.dst_stride;
      for (std::int64_t left = pairs; left > 0; --left) {
        double_row(std::integral_constant<int, 2>{}, src, dst);
        src += rows.src_stride;
        dst += 2 * rows.dst_stride;
      }
      for (std::int64_t y = 2 * pairs; y < rows.count; ++y, dst += rows.dst_stride)
        double_row(std::integral_constant<int, 1>{}, plane + rows.src_offset(y), dst);
    }
  });
}

}  // namespace

Kernel<Doubled> find(const Doubled& /*params*/) {
  if constexpr (Doubled::takes(kTarget)) return doubled;
  return nullptr;
}

}  // namespace respool::nearest::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
