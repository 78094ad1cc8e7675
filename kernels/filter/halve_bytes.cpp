// A shuffle puts each sample beside the same channel of the next pixel, and one instruction adds
// those pairs. The sums of two rows are then added, and a rounding product divides them by four.
#include "kernels/filter/halve_bytes.hpp"

#include "kernels/filter/fixed_point_simd.hpp"
#include "kernels/simd/blocks.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::filter::RESPOOL_TARGET {
namespace {

// The shuffle for a block whose pixels start at byte `first`. Spare lanes take any byte.
template <class D>
HWY_INLINE hn::Vec<D> paired_places(D d, std::int64_t pixel, std::int64_t first) {
  HWY_ALIGN std::uint8_t places[kBlockBytes];
  std::int64_t left = first;
  for (std::int64_t i = 0, channel = 0; i < kBlockBytes; i += 2, ++left) {
    places[i] = static_cast<std::uint8_t>(left % kBlockBytes);
    places[i + 1] = static_cast<std::uint8_t>((left + pixel) % kBlockBytes);
    if (++channel < pixel) continue;
    channel = 0;
    left += pixel;
  }
  return hn::LoadDup128(d, places);
}

template <class T, class V>
HWY_INLINE auto means_of_four(V upper, V lower) {
  const auto sums = hn::Add(sums_of_neighbours<T>(upper), sums_of_neighbours<T>(lower));
  return hn::MulFixedPoint15(sums, hn::Set(hn::DFromV<decltype(sums)>{}, 1 << 13));
}

// Calls `body(upper, lower, dst)` for each output row.
template <class Body>
HWY_INLINE void for_each_row_pair(const Block& block, const Body& body) {
  const Loop rows = block.rows;
  const std::byte* const src = block.src;
  std::byte* const dst = block.dst;
  for (std::int64_t y = 0; y < rows.count; ++y) {
    body(src + 2 * y * rows.src_stride, src + (2 * y + 1) * rows.src_stride,
         dst + y * rows.dst_stride);
  }
}

// Pixels of 1, 2 or 4 samples, whose pairs fill a block.
template <class T, class D, bool kShuffles>
void halve_whole_blocks(const Block& block, const HalveBytes& params) {
  const D d;
  const std::int64_t last = block.columns.count * params.pixel - kLanes<D>;
  const auto places = paired_places(d, params.pixel, 0);
  const auto load = [&](const std::byte* from) RESPOOL_BODY {
    const auto samples = hn::LoadU(d, elements<std::uint8_t>(from));
    return kShuffles ? hn::TableLookupBytes(samples, places) : samples;
  };
  for_each_row_pair(
      block, [&](const std::byte* upper, const std::byte* lower, std::byte* dst) RESPOOL_BODY {
        const auto means = [&](std::int64_t at) RESPOOL_BODY {
          return means_of_four<T>(load(upper + at), load(lower + at));
        };
        for (std::int64_t x = 0;; x = std::min(x + kLanes<D>, last)) {
          const hn::Rebind<T, D> samples;
          hn::StoreU(hn::OrderedDemote2To(samples, means(2 * x), means(2 * x + kLanes<D>)), samples,
                     elements<T>(dst + x));
          if (x == last) break;
        }
      });
}

// Pixels of 3 samples. Each block makes four of them from 24 bytes of either row: the first 12 of
// one load, and the last 12 of another.
template <class T, class D>
void halve_triples(const Block& block, const HalveBytes& /*params*/) {
  const D d;
  constexpr int kBlocks = kLanes<D> / kBlockBytes;
  constexpr std::int64_t kMade = 12;
  constexpr std::int64_t kPiece = kBlocks * kMade;
  const std::int64_t length = 3 * block.columns.count;
  const hn::Vec<D> places[]{paired_places(d, 3, 0), paired_places(d, 3, kBlockBytes - kMade)};
  const auto closer =
      hn::Dup128VecFromValues(d, 0, 1, 2, 3, 4, 5, 8, 9, 10, 11, 12, 13, 0, 0, 0, 0);
  for_each_row_pair(block, [&](const std::byte* upper, const std::byte* lower,
                               std::byte* dst) RESPOOL_BODY {
    const auto piece = [&](std::int64_t x, const auto& store) RESPOOL_BODY {
      const auto load = [&](const std::byte* row, int half) RESPOOL_BODY {
        const std::byte* from = row + 2 * x + half * (2 * kMade - kBlockBytes);
        return hn::TableLookupBytes(
            load_parts(d, [&](int b) RESPOOL_BODY { return from + b * 2 * kMade; }), places[half]);
      };
      const auto means =
          pack_blocks(hn::Rebind<T, D>{}, means_of_four<T>(load(upper, 0), load(lower, 0)),
                      means_of_four<T>(load(upper, 1), load(lower, 1)));
      split_parts<kBlocks>(hn::TableLookupBytes(hn::BitCast(d, means), closer), 0,
                           [&](auto part, int b)
                               RESPOOL_BODY { store(part, dst + x + b * kMade); });
    };
    std::int64_t x = 0;
    // The next block overwrites the spare bytes of each.
    for (; x + kPiece - kMade + kBlockBytes <= length; x += kPiece) {
      piece(x, [](auto part, std::byte* to) RESPOOL_BODY {
        hn::StoreU(part, hn::DFromV<decltype(part)>{}, elements<std::uint8_t>(to));
      });
    }
    for (; x < length; x += kPiece) {
      piece(std::min(x, length - kPiece),
            [&](auto part, std::byte* to) RESPOOL_BODY { store_bytes(part, to, kMade); });
    }
  });
}

template <class T, class D>
void halve_bytes(const Block& block, const HalveBytes& params) {
  if constexpr (kShortestHalvedRow < kLanes<D>) {
    if (block.columns.count * params.pixel < kLanes<D>) {
      return halve_bytes<T, hn::Full128<std::uint8_t>>(block, params);
    }
  }
  if (params.pixel == 1) return halve_whole_blocks<T, D, false>(block, params);
  if (params.pixel == 3) return halve_triples<T, D>(block, params);
  halve_whole_blocks<T, D, true>(block, params);
}

}  // namespace

Kernel<HalveBytes> find(const HalveBytes& params) {
  return find_typed<HalveBytes>(params,
                                []<class T, class /*Out*/>() { return halve_bytes<T, Bytes>; });
}

}  // namespace respool::filter::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
