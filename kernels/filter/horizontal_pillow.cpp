// A strip goes along its rows in three steps. A run of its pixels is transposed onto the stack.
// Each output pixel then adds the products of its pairs, with each weight broadcast to all the
// lanes. Finally sixteen outputs at a time are transposed back into rows.
#include "kernels/filter/horizontal_pillow.hpp"

#include "kernels/filter/fixed_point_simd.hpp"
#include "kernels/simd/blocks.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::filter::RESPOOL_TARGET {
namespace {

using RowLanes = hn::ScalableTag<std::int32_t>;
constexpr int kStripRows = kLanes<RowLanes>;
constexpr int kRowsInBlock = 4;
// GCC would keep sixteen of these in vector registers, which are dearer to read than the stack.
using RowAddress =
    std::conditional_t<kStripRows == 16, const std::byte* volatile, const std::byte*>;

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

// A run of pairs of pixels from each row of a strip.
template <int kPixel>
struct TransposedPairs {
  static constexpr std::int64_t kPairsInLoad = pairs_in_load(kPixel);
  static constexpr std::int64_t kMostPairs =
      kTransposedBytes / (kPixel * kLanes<Bytes>) / kPairsInLoad * kPairsInLoad;
  hn::Vec<Shorts> pairs[kMostPairs][kPixel];

  // Takes `count` pairs from byte `offset` of each row. A load that would start outside [0, last]
  // is moved inside, and picks its bytes from other places.
  HWY_NOINLINE void fill(const RowAddress* rows, std::int64_t offset, std::int64_t last,
                         std::int64_t count, NextRows& ahead) {
    NextRows next = ahead;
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
      next.advance(NextRows::pace(kStripRows, kPairsInLoad * kPixel, 1));
    }
    ahead = next;
  }
};

// Transposes 16 vectors of samples, and writes the first `count` of them to each row.
HWY_INLINE void store_rows(const hn::Vec<RowLanes>* levels, std::byte* const* rows,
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

// The unsaturated samples of a few output pixels, whose sums hide each other's latency. Weights of
// two parts have a sum for each.
template <int kPixel, int kParts, int kOutputs>
HWY_INLINE void fold_pairs(const hn::Vec<Shorts> (*pairs)[kPixel], const std::int32_t* first_pairs,
                           const std::int16_t* weights, const HorizontalPillow& params,
                           hn::Vec<RowLanes>* levels) {
  const RowLanes d;
  PairSums<RowLanes> sums[kOutputs * kPixel][kParts];
  const hn::Vec<Shorts>* sources[kOutputs];
  unrolled<kOutputs>([&](int i)
                         RESPOOL_BODY { sources[i] = pairs[first_pairs[i] - first_pairs[0]]; });
  unrolled<kOutputs * kPixel>(
      [&](int i) RESPOOL_BODY { sums[i][0].start_at(1 << (params.fixed.bits - 1)); });
  const std::int16_t* const end = weights + 4 * params.pairs;
  HWY_UNROLL(1)
  for (; weights != end; weights += 4) {
    unrolled<kOutputs>([&](int i) RESPOOL_BODY {
      unrolled<kParts>([&](int part) RESPOOL_BODY {
        const auto both = load_weight_pair(Shorts{}, weights + 4 * params.pairs * i + 2 * part);
        unrolled<kPixel>([&](int c)
                             RESPOOL_BODY { sums[i * kPixel + c][part].add(both, sources[i][c]); });
      });
      sources[i] = opaque(sources[i] + kPixel);
    });
  }
  unrolled<kOutputs * kPixel>([&](int i) RESPOOL_BODY {
    auto sum = sums[i][0].total();
    if constexpr (kParts == 2) {
      sum = hn::Add(sum, shift_down(sums[i][1].total(), hn::Set(d, params.fixed.low_bits)));
    }
    levels[i] = shift_down(sum, hn::Set(d, params.fixed.bits));
  });
}

template <class In, int kPixel>
void horizontal_pillow(const Block& block, const HorizontalPillow& given) {
  const HorizontalPillow params = given;
  const Range range = *block.columns.range;
  const Loop rows = block.rows;
  const std::int32_t* first_pairs = params.first_pairs + range.out_begin;
  constexpr int kOutputs = pillow_outputs_at_once(kTarget);
  const std::int64_t end_pair = first_pairs[round_up(range.out_count, kOutputs) - 1] + params.pairs;
  // Half of the next strip is fetched while this one is transposed, and half while it is folded.
  const std::int64_t row_bytes = range.in_count * kPixel;
  const std::int64_t pace = NextRows::pace(kStripRows, row_bytes * kOutputs, 2 * range.out_count);
  const std::int64_t last_load =
      params.length == 0 ? row_bytes : (params.length - range.in_begin) * kPixel - kPillowLoadBytes;
  TransposedPairs<kPixel> transposed;
  hn::Vec<RowLanes> levels[kBlockBytes * kPixel];
  for (auto& level : levels) level = hn::Zero(RowLanes{});
  for (std::int64_t y = 0; y < rows.count; y += kStripRows) {
    const std::byte* src[kStripRows];
    std::byte* dst[kStripRows];
    for (int r = 0; r < kStripRows; ++r) {
      src[r] = block.src + std::min(y + r, rows.count - 1) * rows.src_stride;
      dst[r] = block.dst + std::min(y + r, rows.count - 1) * rows.dst_stride;
    }
    NextRows next(Lookahead::at(src[kStripRows - 1], rows.src_stride), rows.src_stride, kStripRows,
                  row_bytes);
    const std::int16_t* weights = params.weights + 4 * params.pairs * range.out_begin;
    std::int64_t held = -transposed.kMostPairs;  // The first pair that is transposed.
    for (std::int64_t x = 0; x < range.out_count; x += kBlockBytes) {
      const std::int64_t outputs = std::min<std::int64_t>(range.out_count - x, kBlockBytes);
      for (std::int64_t i = 0; i < outputs; i += kOutputs, weights += 4 * params.pairs * kOutputs) {
        const std::int32_t* firsts = first_pairs + x + i;
        if (HWY_UNLIKELY(firsts[kOutputs - 1] + params.pairs > held + transposed.kMostPairs)) {
          held = firsts[0];
          transposed.fill(src, (2 * held - range.in_begin) * kPixel, last_load,
                          std::min(end_pair - held, transposed.kMostPairs), next);
        }
        const auto* pairs = transposed.pairs + (firsts[0] - held);
        if (params.fixed.low_weights != nullptr) {
          fold_pairs<kPixel, 2, kOutputs>(pairs, firsts, weights, params, levels + i * kPixel);
        } else {
          fold_pairs<kPixel, 1, kOutputs>(pairs, firsts, weights, params, levels + i * kPixel);
        }
        next.advance(pace);
      }
      for (std::int64_t done = 0; done < outputs * kPixel; done += kBlockBytes) {
        store_rows(levels + done, dst, x * kPixel + done, outputs * kPixel - done);
      }
    }
  }
}

}  // namespace

Kernel<HorizontalPillow> find(const HorizontalPillow& params) {
  static_assert(kMostPillowChannels == 4 && kPillowLoadBytes == kBlockBytes);
  return find_typed<HorizontalPillow>(
      {DataType::uint8, DataType::uint8}, [&]<class In, class /*Out*/>() {
        return std::array{horizontal_pillow<In, 1>, horizontal_pillow<In, 2>,
                          horizontal_pillow<In, 3>, horizontal_pillow<In, 4>}[params.pixel - 1];
      });
}

}  // namespace respool::filter::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
