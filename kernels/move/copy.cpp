// out[y][x] = in[pick(y)][x], for rows that are contiguous on both sides. A row is moved as plain
// bytes, whatever its type. If the source's columns do not advance, its one element fills the row.
#include "kernels/common/moves.hpp"

#include "kernels/simd/pieces.hpp"
#include "kernels/simd/prefetch.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::move::RESPOOL_TARGET {
namespace {

template <class Move>
HWY_INLINE void for_each_row(const Block& block, const Move& move) {
  const Loop rows = block.rows;
  const std::byte* src = block.src;
  std::byte* dst = block.dst;
  for (std::int64_t y = 0; y < rows.count; ++y) {
    move(src + rows.src_offset(y), dst + y * rows.dst_stride);
  }
}

// Writes rows that are shorter than a vector, with no masks and no loop. It halves `kBytes` until
// that fits the row, and then two stores cover it: one from its start, and one up to its end.
// `load(d, src, x)` gives the bytes from x on. A row has at least `kLeast` bytes.
template <std::int64_t kLeast, std::int64_t kBytes = kLanes<Bytes> / 2, class Load>
HWY_INLINE void write_short_rows(const Block& block, std::int64_t length, const Load& load) {
  if constexpr (kBytes > kLeast) {
    if (length < kBytes) return write_short_rows<kLeast, kBytes / 2>(block, length, load);
  }
  const hn::CappedTag<std::uint8_t, kBytes> d;
  for_each_row(block, [&](const std::byte* src, std::byte* dst) RESPOOL_BODY {
    hn::StoreU(load(d, src, 0), d, elements<std::uint8_t>(dst));
    if (const std::int64_t x = length - kBytes; x > 0) {
      hn::StoreU(load(d, src, x), d, elements<std::uint8_t>(dst + x));
    }
  });
}

// Unless `ahead` is zero, it prefetches the destination that many bytes further on.
HWY_INLINE void copy_long_rows(const Block& block, std::int64_t length, std::int64_t ahead) {
  const Bytes d;
  with_row_pieces(d, length, [&](const auto& pieces) RESPOOL_BODY {
    for_each_row(block, [&](const std::byte* src, std::byte* dst) RESPOOL_BODY {
      pieces([&]<class Piece>(Piece piece) RESPOOL_BODY {
        hn::Vec<Bytes> vectors[Piece::kVectors];
        unrolled<Piece::kVectors>(
            [&](int i) RESPOOL_BODY { vectors[i] = piece.template load<std::uint8_t>(src, i); });
        piece.template store<std::uint8_t>(vectors, dst);
        if (ahead != 0) prefetch_piece<std::uint8_t>(d, piece, dst, ahead);
      });
    });
  });
}

void copy_past_caches(const Block& block, std::int64_t length) {
  for_each_row(block, [&](const std::byte* src, std::byte* dst) RESPOOL_BODY {
    for (std::int64_t x = 0; x < length; x += kLanes<Bytes>) {
      hn::Stream(hn::LoadU(Bytes{}, elements<std::uint8_t>(src + x)), Bytes{},
                 elements<std::uint8_t>(dst + x));
    }
  });
}

// A vector full of the element at `src`. `Element` is void for one of 16 bytes.
template <class Element>
HWY_INLINE hn::Vec<Bytes> load_repeated(const std::byte* src) {
  if constexpr (std::is_void_v<Element>) {
    return hn::LoadDup128(Bytes{}, elements<std::uint8_t>(src));
  } else {
    Element element;
    hwy::CopyBytes<sizeof element>(src, &element);
    return hn::BitCast(Bytes{}, hn::Set(hn::ScalableTag<Element>{}, element));
  }
}

// For at least two elements.
template <class Element>
void fill(const Block& block, std::int64_t length) {
  if (length < kLanes<Bytes>) {
    return write_short_rows<2>(block, length,
                               [](auto d, const std::byte* src, std::int64_t /*x*/) RESPOOL_BODY {
                                 return hn::ResizeBitCast(d, load_repeated<Element>(src));
                               });
  }
  for_each_row(block, [&](const std::byte* src, std::byte* dst) RESPOOL_BODY {
    const auto repeated = load_repeated<Element>(src);
    for_each_piece<false>(Bytes{}, length, [&]<class Piece>(Piece piece) RESPOOL_BODY {
      hn::Vec<Bytes> vectors[Piece::kVectors];
      for (auto& vector : vectors) vector = repeated;
      piece.template store<std::uint8_t>(vectors, dst);
    });
  });
}

void fill(const Block& block, std::int64_t element, std::int64_t length) {
  if (element == 1) return fill<std::uint8_t>(block, length);
  if (element == 2) return fill<std::uint16_t>(block, length);
  if (element == 4) return fill<std::uint32_t>(block, length);
  return element == 8 ? fill<std::uint64_t>(block, length) : fill<void>(block, length);
}

void copy(const Block& block, const Copy& params) {
  const std::int64_t element = params.element_bytes;
  const std::int64_t length = block.columns.count * element;
  if (block.columns.src_stride == 0 && block.columns.count > 1) return fill(block, element, length);
  if (length < kLanes<Bytes>) {
    return write_short_rows<1>(block, length,
                               [](auto d, const std::byte* src, std::int64_t x) RESPOOL_BODY {
                                 return hn::LoadU(d, elements<std::uint8_t>(src + x));
                               });
  }
  if (params.overflows_caches && is_whole_lines(block.dst, length, block.rows.dst_stride)) {
    return copy_past_caches(block, length);
  }
  copy_long_rows(block, length, params.streams_dst ? 3 * kFarAhead : 0);
}

}  // namespace

Kernel<Copy> find(const Copy& /*params*/) { return copy; }

}  // namespace respool::move::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
