// Interpolation within rows of uint8 pixels, with a strip of rows in the lanes.
#include "kernels/params/turn_bytes.hpp"

#include "kernels/vector/blocks.hpp"
#include "kernels/vector/prefetch.hpp"
#include "kernels/vector/shorts.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

using RowLanes = hn::ScalableTag<std::int32_t>;
constexpr int kStripRows = kLanes<RowLanes>;
constexpr int kRowsInBlock = 4;

// Lane k of a block gets one channel of four pixels, in the order 0, 2, 1, 3. So its even bytes are
// one pair, and its odd bytes the next.
template <int kPixel>
constexpr std::array<std::uint8_t, kBlockBytes> kByChannel = [] {
  std::array<std::uint8_t, kBlockBytes> places{};
  for (int i = 0; i < kBlockBytes; ++i) {
    const int pixel = i / 4 / kPixel * 4 + i % 2 * 2 + i % 4 / 2;
    places[i] = static_cast<std::uint8_t>((pixel * kPixel + i / 4 % kPixel) % kBlockBytes);
  }
  return places;
}();

// Some pairs of pixels from each row of a strip.
template <int kPixel>
struct Stretch {
  static constexpr std::int64_t kPairsInLoad = turned_pairs(kPixel);
  static constexpr std::int64_t kMostPairs =
      kTurnedBytes / (kPixel * kLanes<Bytes>) / kPairsInLoad * kPairsInLoad;
  hn::Vec<Shorts> pairs[kMostPairs][kPixel];

  // A load that would leave [0, last] is moved inside, and picks its bytes from other places.
  HWY_NOINLINE void fill(const std::byte* const* rows, std::int64_t offset, std::int64_t last,
                         std::int64_t count) {
    const auto usual = hn::LoadDup128(Bytes{}, kByChannel<kPixel>.data());
    for (std::int64_t pair = 0; pair < count; pair += kPairsInLoad) {
      const std::int64_t wanted = offset + 2 * kPixel * pair;
      const std::int64_t at = std::min(std::max<std::int64_t>(wanted, 0), last);
      auto places = usual;
      if (HWY_UNLIKELY(at != wanted)) {
        places = hn::And(hn::Add(places, hn::Set(Bytes{}, static_cast<std::uint8_t>(wanted - at))),
                         hn::Set(Bytes{}, kBlockBytes - 1));
      }
      hn::Vec<RowLanes> fours[kRowsInBlock];
      unrolled<kRowsInBlock>([&](int r) RESPOOL_BODY {
        const auto bytes = load_parts(
            Bytes{}, [&](int block) RESPOOL_BODY { return rows[block * kRowsInBlock + r] + at; });
        fours[r] = hn::BitCast(RowLanes{}, hn::TableLookupBytes(bytes, places));
      });
      transpose_blocks(fours);
      unrolled<kPairsInLoad / 2 * kPixel>([&](int k) RESPOOL_BODY {
        const hn::RebindToUnsigned<Shorts> d;
        const auto both = hn::BitCast(d, fours[k]);
        auto* two = pairs + pair + k / kPixel * 2;
        two[0][k % kPixel] = hn::BitCast(Shorts{}, hn::And(both, hn::Set(d, 0xFF)));
        two[1][k % kPixel] = hn::BitCast(Shorts{}, hn::ShiftRight<8>(both));
      });
    }
  }
};

// Fetches the next strip in the order of memory, a few lines for each output of this one.
class NextStrip {
 public:
  HWY_INLINE NextStrip(const std::byte* last_row, std::int64_t stride, std::int64_t bytes,
                       std::int64_t outputs)
      : row_(Lookahead::at(last_row, stride)),
        stride_(stride),
        bytes_(bytes),
        lines_((bytes / kLine + 1) * kStripRows / outputs + 1) {}

  HWY_INLINE void advance() {
    HWY_UNROLL(1)
    for (std::int64_t i = 0; i < lines_; ++i, done_ += kLine) row_.fetch<1, Needed::later>(done_);
    if (done_ < bytes_) return;
    row_.address += stride_;
    done_ = 0;
  }

 private:
  Lookahead row_;
  std::int64_t stride_;
  std::int64_t bytes_;
  std::int64_t lines_;
  std::int64_t done_ = 0;
};

// Writes `count` elements to each row, out of a block's worth.
HWY_INLINE void turn_back(const hn::Vec<RowLanes>* levels, std::byte* const* rows,
                          std::int64_t offset, std::int64_t count) {
  HWY_ALIGN static constexpr std::uint8_t kByRow[] = {0, 4, 8,  12, 1, 5, 9,  13,
                                                      2, 6, 10, 14, 3, 7, 11, 15};
  hn::Vec<RowLanes> fours[kRowsInBlock];
  unrolled<kRowsInBlock>([&](int i) RESPOOL_BODY {
    const auto* own = levels + 4 * i;
    const auto bytes = pack_blocks(Bytes{}, pack_blocks(Shorts{}, own[0], own[1]),
                                   pack_blocks(Shorts{}, own[2], own[3]));
    fours[i] =
        hn::BitCast(RowLanes{}, hn::TableLookupBytes(bytes, hn::LoadDup128(Bytes{}, kByRow)));
  });
  transpose_blocks(fours);
  const hn::CappedTag<std::uint8_t, kBlockBytes> d;
  HWY_ALIGN std::uint8_t partial[kStripRows][kBlockBytes];
  unrolled<kRowsInBlock>([&](int r) RESPOOL_BODY {
    split_parts<kStripRows / kRowsInBlock>(fours[r], 0, [&](auto part, int block) RESPOOL_BODY {
      const int row = block * kRowsInBlock + r;
      hn::StoreU(hn::BitCast(d, part), d,
                 count >= kBlockBytes ? elements<std::uint8_t>(rows[row] + offset) : partial[row]);
    });
  });
  if (HWY_LIKELY(count >= kBlockBytes)) return;
  HWY_UNROLL(1)
  for (int row = 0; row < kStripRows; ++row) {
    store_bytes(hn::Load(d, partial[row]), rows[row] + offset, count);
  }
}

// The unsaturated samples of one output pixel.
template <int kPixel>
HWY_INLINE void fold_pairs(const hn::Vec<Shorts> (*pairs)[kPixel], const std::int16_t* weights,
                           const TurnBytes& params, hn::Vec<RowLanes>* levels) {
  const RowLanes d;
  PairSums<RowLanes> sums[kPixel][2];
  HWY_UNROLL(1)
  for (const auto* end = pairs + params.pairs; pairs != end; ++pairs, weights += 4) {
    const hn::Vec<Shorts> parts[] = {load_weight_pair(Shorts{}, weights),
                                     load_weight_pair(Shorts{}, weights + 2)};
    unrolled<2 * kPixel>(
        [&](int i) RESPOOL_BODY { sums[i / 2][i % 2].add((*pairs)[i / 2], parts[i % 2]); });
  }
  unrolled<kPixel>([&](int c) RESPOOL_BODY {
    const auto high = hn::Add(sums[c][0].total(), hn::Set(d, 1 << (params.fixed.bits - 1)));
    const auto low = shift_down(sums[c][1].total(), hn::Set(d, params.fixed.low_bits));
    levels[c] = shift_down(hn::Add(high, low), hn::Set(d, params.fixed.bits));
  });
}

template <int kPixel>
void turn_bytes(const Block& block, const TurnBytes& given) {
  const TurnBytes params = given;
  const Range range = *block.columns.range;
  const Loop rows = block.rows;
  const std::int32_t* first_pairs = params.first_pairs + range.out_begin;
  const std::int64_t end_pair = first_pairs[range.out_count - 1] + params.pairs;
  const std::int64_t last_load = params.length == 0
                                     ? range.in_count * kPixel
                                     : (params.length - range.in_begin) * kPixel - kTurnedLoad;
  Stretch<kPixel> stretch;
  hn::Vec<RowLanes> levels[kBlockBytes * kPixel];
  for (auto& level : levels) level = hn::Zero(RowLanes{});
  for (std::int64_t y = 0; y < rows.count; y += kStripRows) {
    const std::byte* src[kStripRows];
    std::byte* dst[kStripRows];
    for (int r = 0; r < kStripRows; ++r) {
      src[r] = block.src + std::min(y + r, rows.count - 1) * rows.src_stride;
      dst[r] = block.dst + std::min(y + r, rows.count - 1) * rows.dst_stride;
    }
    NextStrip next(src[kStripRows - 1], rows.src_stride, range.in_count * kPixel, range.out_count);
    const std::int16_t* weights = params.weights + 4 * params.pairs * range.out_begin;
    std::int64_t held = -stretch.kMostPairs;  // The first pair in the stretch.
    for (std::int64_t x = 0; x < range.out_count; x += kBlockBytes) {
      const std::int64_t outputs = std::min<std::int64_t>(range.out_count - x, kBlockBytes);
      for (std::int64_t i = 0; i < outputs; ++i, weights += 4 * params.pairs) {
        const std::int64_t first = first_pairs[x + i];
        if (HWY_UNLIKELY(first + params.pairs > held + stretch.kMostPairs)) {
          held = first;
          stretch.fill(src, (2 * held - range.in_begin) * kPixel, last_load,
                       std::min(end_pair - held, stretch.kMostPairs));
        }
        fold_pairs<kPixel>(stretch.pairs + (first - held), weights, params, levels + i * kPixel);
        next.advance();
      }
      for (std::int64_t done = 0; done < outputs * kPixel; done += kBlockBytes) {
        turn_back(levels + done, dst, x * kPixel + done, outputs * kPixel - done);
      }
    }
  }
}

}  // namespace

Kernel<TurnBytes> find(const TurnBytes& params) {
  static_assert(kMostTurnedChannels == 4 && kTurnedLoad == kBlockBytes);
  constexpr Kernel<TurnBytes> kKernels[] = {turn_bytes<1>, turn_bytes<2>, turn_bytes<3>,
                                            turn_bytes<4>};
  return kKernels[params.pixel - 1];
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
