// Nearest that takes each column twice, by interleaving a vector with itself.
#include "kernels/params/twice.hpp"

#include "kernels/vector/pieces.hpp"
#include "kernels/vector/prefetch.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

// Stores the piece, doubled, to each of the rows.
template <class D, class Piece, class... Rows>
HWY_INLINE void double_piece(D d, Piece piece, const std::byte* src, std::int64_t ahead,
                             Rows... rows) {
  using T = hn::TFromD<D>;
  hn::Vec<D> doubled[2 * Piece::kVectors];
  unrolled<Piece::kVectors>([&](int i) RESPOOL_BODY {
    const auto v = piece.template load<T>(src, i);
    doubled[2 * i] = hn::InterleaveWholeLower(d, v, v);
    doubled[2 * i + 1] = hn::InterleaveWholeUpper(d, v, v);
  });
  const auto put = [&](std::byte* row) RESPOOL_BODY {
    T* start = as_base<2>(reinterpret_cast<T*>(row) + 2 * piece.x);
    unrolled<2 * Piece::kVectors>([&](int i) RESPOOL_BODY {
      hn::StoreU(doubled[i], d, start + 2 * piece.offset(i / 2) + i % 2 * kLanes<D>);
    });
  };
  (put(rows), ...);
  if (ahead == 0) return;
  (Lookahead::at(rows, ahead + 2 * piece.x * sizeof(T)).template fetch<sizeof doubled>(), ...);
}

// Whether the rows are doubled too.
bool come_in_pairs(const Loop& rows) {
  if (rows.picks == nullptr || rows.count % 2 != 0) return false;
  for (std::int64_t y = 1; y < rows.count; ++y) {
    if (rows.picks[y] != rows.picks[0] + y / 2) return false;
  }
  return true;
}

template <class T>
void twice_past_caches(const Block& given) {
  const hn::ScalableTag<T> d;
  const Block block = given;
  for (std::int64_t p = 0; p < block.planes.count; ++p) {
    for (std::int64_t y = 0; y < block.rows.count; ++y) {
      const T* src = reinterpret_cast<const T*>(block.src + block.planes.src_offset(p) +
                                                block.rows.src_offset(y));
      T* dst =
          reinterpret_cast<T*>(block.dst + p * block.planes.dst_stride + y * block.rows.dst_stride);
      for (std::int64_t x = 0; x < block.columns.count / 2; x += kLanes<decltype(d)>) {
        const auto v = hn::LoadU(d, src + x);
        hn::Stream(hn::InterleaveWholeLower(d, v, v), d, dst + 2 * x);
        hn::Stream(hn::InterleaveWholeUpper(d, v, v), d, dst + 2 * x + kLanes<decltype(d)>);
      }
    }
  }
}

// `pieces(visit)` covers one source row.
template <class D, class Pieces>
HWY_INLINE void double_rows(D d, const Block& block, bool paired, std::int64_t ahead,
                            const Pieces& pieces) {
  const Loop planes = block.planes;
  const Loop rows = block.rows;
  const std::byte* const first_src = block.src;
  std::byte* const first_dst = block.dst;
  for (std::int64_t p = 0; p < planes.count; ++p) {
    const std::byte* plane = first_src + planes.src_offset(p);
    std::byte* const first_row = first_dst + p * planes.dst_stride;
    if (paired) {
      const std::byte* const first_source = plane + rows.src_offset(0);
      for (std::int64_t y = 0; y < rows.count / 2; ++y) {
        const std::byte* src = first_source + y * rows.src_stride;
        std::byte* dst = first_row + 2 * y * rows.dst_stride;
        pieces([&](auto piece) RESPOOL_BODY {
          double_piece(d, piece, src, ahead, dst, dst + rows.dst_stride);
        });
      }
      continue;
    }
    for (std::int64_t y = 0; y < rows.count; ++y) {
      const std::byte* src = plane + rows.src_offset(y);
      std::byte* dst = first_row + y * rows.dst_stride;
      pieces([&](auto piece) RESPOOL_BODY { double_piece(d, piece, src, ahead, dst); });
    }
  }
}

template <class T>
void twice(const Block& block, const Twice& params) {
  const std::int64_t length = block.columns.count / 2;
  if (params.overflows_caches && is_whole_lines(block.dst, length * std::int64_t{sizeof(T)},
                                                block.rows.dst_stride, block.planes.dst_stride)) {
    return twice_past_caches<T>(block);
  }
  using D = hn::ScalableTag<T>;
  const std::int64_t ahead = params.streams_dst ? 4 * kFarAhead : 0;
  const bool paired = come_in_pairs(block.rows);
  if constexpr (kTarget.bytes == 2 * kShortestDoubledRow) {
    using Half = hn::Half<D>;
    const auto double_short_rows = [&](auto piece) RESPOOL_BODY {
      double_rows(Half{}, block, paired, ahead,
                  [&](const auto& visit) RESPOOL_BODY { visit(piece); });
    };
    if (length == kLanes<Half>) return double_short_rows(Whole<Half, 1>{0});
    if (length < kLanes<D>) return double_short_rows(Whole<Half, 2>{0, length - kLanes<Half>});
  }
  with_row_pieces(D{}, length, [&](const auto& pieces) RESPOOL_BODY {
    double_rows(D{}, block, paired, ahead, pieces);
  });
}

}  // namespace

Kernel<Twice> find(const Twice& params) {
  // Stores across cache lines are dearest on their way to main memory.
  const bool straddles = params.streams_dst && params.row_bytes % (kLine / 2) != 0;
  if (const auto narrower = find_narrower(params, params.row_bytes < kLanes<Bytes> || straddles))
    return narrower;
  if (params.pixel_bytes == 1) return twice<std::uint8_t>;
  if (params.pixel_bytes == 2) return twice<std::uint16_t>;
  return params.pixel_bytes == 4 ? twice<std::uint32_t> : twice<std::uint64_t>;
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
