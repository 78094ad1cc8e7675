// Four rows go along together. They share the picks, and their waits for memory overlap. In each
// row, four pixels are loaded into the lanes of a vector and stored as one.
#include "kernels/nearest/one_by_one.hpp"

#include "kernels/nearest/rows_simd.hpp"
#include "kernels/simd/blocks.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::nearest::RESPOOL_TARGET {
namespace {

// The pixels at these columns of the row, side by side.
template <int kBytes>
HWY_INLINE auto load_pixels(const std::byte* row, const std::int64_t (&columns)[kLonePixels]) {
  using Lane = hwy::UnsignedFromSize<kBytes == 3 ? 4 : kBytes>;
  const hn::FixedTag<Lane, kLonePixels> d;
  const auto pixel = [&](int i) RESPOOL_BODY { return row + columns[i] * kBytes; };
  auto lanes = hn::ResizeBitCast(
      d, hn::LoadU(hn::FixedTag<std::uint8_t, sizeof(Lane)>{}, elements<std::uint8_t>(pixel(0))));
  unrolled<kLonePixels - 1>([&](int before) RESPOOL_BODY {
    Lane value;
    hwy::CopyBytes<sizeof value>(pixel(before + 1), &value);
    lanes = hn::InsertLane(lanes, before + 1, value);
  });
  const hn::Repartition<std::uint8_t, decltype(d)> bytes;
  if constexpr (kBytes == 3) {
    HWY_ALIGN static constexpr std::uint8_t kClosed[kBlockBytes] = {0, 1, 2,  4,  5,  6,
                                                                    8, 9, 10, 12, 13, 14};
    return hn::TableLookupBytes(hn::BitCast(bytes, lanes), hn::Load(bytes, kClosed));
  } else {
    return hn::BitCast(bytes, lanes);
  }
}

template <int kBytes>
void one_by_one(const Block& given, const OneByOne& params) {
  constexpr int kRows = 4;
  const Block block = given;
  const Range& range = *block.columns.range;
  const std::int32_t* picks = params.picks + range.out_begin;
  // Three-byte pixels also store more than their own bytes, which two further ones must cover.
  const std::int64_t in_vectors =
      kBytes == 3 ? std::min(range.out_count - 2, params.exact_from - range.out_begin)
                  : range.out_count;
  for (std::int64_t p = 0; p < block.planes.count; ++p) {
    for (std::int64_t y = 0; y < block.rows.count; y += kRows) {
      const std::byte* src[kRows];
      std::byte* dst[kRows];
      list_picked_rows(block, p, y, src, dst);
      std::int64_t x = 0;
      for (; x + kLonePixels <= in_vectors; x += kLonePixels) {
        std::int64_t columns[kLonePixels];
        unrolled<kLonePixels>([&](int i) RESPOOL_BODY { columns[i] = picks[x + i]; });
        unrolled<kRows>([&](int r) RESPOOL_BODY {
          const auto pixels = load_pixels<kBytes>(src[r], columns);
          hn::StoreU(pixels, hn::DFromV<decltype(pixels)>{},
                     elements<std::uint8_t>(dst[r] + x * kBytes));
        });
      }
      for (; x < block.columns.count; ++x) {
        unrolled<kRows>([&](int r) RESPOOL_BODY {
          hwy::CopyBytes<kBytes>(src[r] + std::int64_t{picks[x]} * kBytes, dst[r] + x * kBytes);
        });
      }
    }
  }
}

}  // namespace

Kernel<OneByOne> find([[maybe_unused]] const OneByOne& params) {
  static_assert(kWidestLonePixel == 4);
  if constexpr (OneByOne::takes(kTarget)) {
    return std::array{one_by_one<1>, one_by_one<2>, one_by_one<3>,
                      one_by_one<4>}[params.pixel_bytes - 1];
  }
  return nullptr;
}

}  // namespace respool::nearest::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
