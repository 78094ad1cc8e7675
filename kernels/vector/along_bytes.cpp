// Interpolation within rows of 8-bit samples. Where bytes move only within 16-byte blocks, each
// block of a vector has a row of its own.
#include "kernels/params/along_bytes.hpp"

#include "kernels/vector/prefetch.hpp"
#include "kernels/vector/shorts.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

constexpr std::int64_t kWindow = kTarget.byte_window;
constexpr int kRowsInVector = kLanes<Bytes> / kWindow;

struct PickedRows {
  const std::byte* src[kRowsAtOnce];
  std::byte* dst[kRowsAtOnce];
  std::ptrdiff_t ahead[kRowsAtOnce];  // To the row that takes this one's place next.
};

// A window of each of as many rows as fill the vector.
template <class D>
HWY_INLINE hn::Vec<D> load_windows(D d, const std::byte* const* rows, std::ptrdiff_t offset) {
  if constexpr (kLanes<D> == kWindow) {
    return hn::LoadU(d, elements<std::uint8_t>(rows[0] + offset));
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, load_windows(half, rows + kLanes<D> / kWindow / 2, offset),
                       load_windows(half, rows, offset));
  }
}

// Calls `put(part, row)` with each row's part of the vector.
template <int kRows, class V, class Put>
HWY_INLINE void split_rows(V v, int first, const Put& put) {
  if constexpr (kRows == 1) {
    put(v, first);
  } else {
    const hn::Half<hn::DFromV<V>> half;
    split_rows<kRows / 2>(hn::LowerHalf(half, v), first, put);
    split_rows<kRows / 2>(hn::UpperHalf(half, v), first + kRows / 2, put);
  }
}

template <class D = Bytes>
HWY_INLINE hn::Vec<D> load_entry(const std::byte* entry) {
  if constexpr (kRowsInVector == 1) return hn::Load(D{}, elements<std::uint8_t>(entry));
  return hn::LoadDup128(D{}, elements<std::uint8_t>(entry));
}

// One byte in each 16-bit lane.
template <class V>
HWY_INLINE hn::Vec<Shorts> pick_bytes(V windows, V places) {
  if constexpr (kWindow == 16) {
    return hn::BitCast(Shorts{}, hn::TableLookupBytesOr0(windows, places));
  } else {
    using D = hn::DFromV<V>;
    const auto picked =
        hn::TableLookupLanes(windows, decltype(hn::IndicesFromVec(D{}, places)){places.raw});
    const auto is_low = hn::TestBit(hn::Iota(D{}, 1), hn::Set(D{}, 1));
    return hn::BitCast(Shorts{}, hn::IfThenElseZero(is_low, picked));
  }
}

// `kPairs` is 0 when the count is not fixed.
template <class In, class Out, int kPairs>
HWY_NOINLINE void pick_rows(const PickedRows& given, const AlongBytes& params, std::int64_t tile) {
  constexpr int kVectors = kRowsAtOnce / kRowsInVector;
  const hn::Repartition<std::int32_t, Shorts> ints;
  const PickedRows rows = given;
  const std::int64_t pairs = kPairs != 0 ? kPairs : params.pairs;
  const std::ptrdiff_t spacing = 2 * params.pixel;
  const auto shift = hn::Set(ints, sum_shift(params.fixed, type_of<In>()));
  const auto start = hn::Set(
      ints, (1 << (sum_shift(params.fixed, type_of<In>()) - 1)) - (128 << params.fixed.bits));
  const std::byte* entry = params.entries + params.first[tile] * (2 * pairs + 2) * kWindow;
  const Pick* end = params.picks + params.first[tile + 1];
  for (const Pick* next = params.picks + params.first[tile]; next != end; ++next) {
    const Pick pick = *next;
    const hn::Vec<Bytes> places[] = {load_entry(entry), load_entry(entry + kWindow)};
    entry += 2 * kWindow;
    hn::Vec<decltype(ints)> sums[2 * kVectors];
    unrolled<2 * kVectors>([&](int i) RESPOOL_BODY { sums[i] = start; });
    const auto add_pair = [&](std::int64_t pair) RESPOOL_BODY {
      const hn::Vec<Shorts> weights[] = {hn::BitCast(Shorts{}, load_entry(entry)),
                                         hn::BitCast(Shorts{}, load_entry(entry + kWindow))};
      entry += 2 * kWindow;
      unrolled<kVectors>([&](int i) RESPOOL_BODY {
        auto windows =
            load_windows(Bytes{}, rows.src + i * kRowsInVector, pick.src_offset + pair * spacing);
        if constexpr (std::is_signed_v<In>) windows = hn::Xor(windows, hn::Set(Bytes{}, 128));
        unrolled<2>([&](int h) RESPOOL_BODY {
          sums[2 * i + h] = add_pairs(sums[2 * i + h], pick_bytes(windows, places[h]), weights[h]);
        });
      });
    };
    if constexpr (kPairs != 0) {
      unrolled<kPairs>(add_pair);
    } else {
      HWY_UNROLL(1)
      for (std::int64_t pair = 0; pair < pairs; ++pair) add_pair(pair);
    }
    const auto store = [&](const auto& put) RESPOOL_BODY {
      unrolled<kVectors>([&](int i) RESPOOL_BODY {
        const auto values = pack_blocks(Shorts{}, shift_down(sums[2 * i], shift),
                                        shift_down(sums[2 * i + 1], shift));
        split_rows<kRowsInVector>(
            values, i * kRowsInVector, [&]<class V>(V part, int row) RESPOOL_BODY {
              put(part, hn::DFromV<V>{}, rows.dst[row] + pick.dst_offset * sizeof(Out));
            });
      });
    };
    constexpr int kMiddle = middle_of(type_of<In>());
    if (HWY_LIKELY(pick.stored == kWindow / 2)) {
      store([&]<class D>(auto v, D, std::byte* to)
                RESPOOL_BODY { store_shorts<Out>(Whole<D, 1>{0}, {v}, kMiddle, to); });
    } else {
      store([&]<class D>(auto v, D, std::byte* to)
                RESPOOL_BODY { store_shorts<Out>(Part<D>{pick.stored}, {v}, kMiddle, to); });
    }
    // Narrow windows reach a new cache line only every few Picks.
    const auto fetch = [&](std::int64_t r) RESPOOL_BODY {
      prefetch(given.src[r], given.ahead[r] + pick.src_offset);
    };
    if constexpr (kWindow == kLine) {
      unrolled<kRowsAtOnce>(fetch);
    } else {
      fetch((end - next) & (kRowsAtOnce - 1));
    }
  }
}

using PickKernel = void (*)(const PickedRows&, const AlongBytes&, std::int64_t);

HWY_NOINLINE void pick_block(const Block& block, const AlongBytes& params, PickKernel kernel) {
  const std::span<const std::int32_t> needed = params.needed_rows;
  std::int64_t begin = 0;
  std::int64_t end = block.rows.count;
  const std::int64_t first_row = needed.empty() ? 0 : block.rows.range->in_begin;
  if (!needed.empty()) {
    begin = std::lower_bound(needed.begin(), needed.end(), first_row) - needed.begin();
    end = std::lower_bound(needed.begin() + begin, needed.end(), first_row + end) - needed.begin();
  }
  const auto row_at = [&](std::int64_t i) {
    return needed.empty() ? i : needed[std::min(i, std::ssize(needed) - 1)] - first_row;
  };
  for (std::int64_t i = begin; i < end; i += kRowsAtOnce) {
    PickedRows rows;
    for (int r = 0; r < kRowsAtOnce; ++r) {
      const std::int64_t y = row_at(std::min(i + r, end - 1));
      rows.src[r] = block.src + y * block.rows.src_stride;
      rows.dst[r] = block.dst + y * block.rows.dst_stride;
      rows.ahead[r] = (row_at(i + r + kRowsAtOnce) - y) * block.rows.src_stride;
    }
    kernel(rows, params, block.columns.range->tile);
  }
}

template <class In, class Out>
void along_bytes(const Block& block, const AlongBytes& params) {
  PickKernel kernel = pick_rows<In, Out, 0>;
  if constexpr (std::is_unsigned_v<In>) {
    if (params.pairs == 1) kernel = pick_rows<In, Out, 1>;
    if (params.pairs == 2) kernel = pick_rows<In, Out, 2>;
  }
  pick_block(block, params, kernel);
}

}  // namespace

Kernel<AlongBytes> find(const AlongBytes& params) {
  return ByteTypes::find(params.src_type, [&]<class In>() {
    return params.dst_type == DataType::int16 ? along_bytes<In, std::int16_t> : along_bytes<In, In>;
  });
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
