// A byte shuffle moves the pixels that are kept to the low half of each block, and those halves of
// two source vectors make one of the output. Only that shuffle depends on the size of a pixel.
#include "kernels/nearest/halved.hpp"

#include "kernels/simd/blocks.hpp"
#include "kernels/simd/prefetch.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::nearest::RESPOOL_TARGET {
namespace {

[[maybe_unused]] void halved(const Block& given, const Halved& params) {
  const Bytes d;
  const hn::Repartition<std::uint64_t, Bytes> halves;
  const Block block = given;
  const std::int64_t pixel = params.pixel_bytes;
  HWY_ALIGN std::uint8_t table[kBlockBytes] = {};
  for (std::int64_t b = 0; b < kBlockBytes / 2; ++b)
    table[b] = static_cast<std::uint8_t>((b / pixel * 2 + params.first) * pixel + b % pixel);
  const auto places = hn::LoadDup128(d, table);
  const bool prefetches = params.streams_src;
  const Loop& rows = block.rows;
  const std::int64_t last = block.columns.count * pixel - kLanes<Bytes>;
  for (std::int64_t p = 0; p < block.planes.count; ++p) {
    for (std::int64_t y = 0; y < rows.count; ++y) {
      const std::byte* src = block.src + block.planes.src_offset(p) + rows.src_offset(y);
      std::byte* dst = block.dst + p * block.planes.dst_stride + y * rows.dst_stride;
      // Hardware does not prefetch across the rows that are skipped.
      const std::int64_t ahead =
          rows.src_offset(std::min(y + 1, rows.count - 1)) - rows.src_offset(y);
      for (std::int64_t x = 0;; x = std::min(x + kLanes<Bytes>, last)) {
        const auto kept = [&](int i) RESPOOL_BODY {
          const auto pixels = hn::LoadU(d, elements<std::uint8_t>(src) + 2 * x + i * kLanes<Bytes>);
          return hn::BitCast(halves, hn::TableLookupBytes(pixels, places));
        };
        hn::StoreU(hn::BitCast(d, hn::ConcatEven(halves, kept(1), kept(0))), d,
                   elements<std::uint8_t>(dst) + x);
        if (prefetches) Lookahead::at(src, ahead + 2 * x).fetch<2 * kLanes<Bytes>>();
        if (x == last) break;
      }
    }
  }
}

}  // namespace

Kernel<Halved> find(const Halved& /*params*/) {
  if constexpr (Halved::takes(kTarget)) return halved;
  return nullptr;
}

}  // namespace respool::nearest::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
