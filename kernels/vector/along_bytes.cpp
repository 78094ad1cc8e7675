// Interpolation within rows of 8-bit samples. Where bytes move only within 16-byte blocks, each
// block of a vector has a row of its own.
#include "kernels/params/along_bytes.hpp"

#include "kernels/vector/blocks.hpp"
#include "kernels/vector/prefetch.hpp"
#include "kernels/vector/shorts.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

constexpr std::int64_t kWindow = kTarget.byte_window;
constexpr int kRowsInVector = kLanes<Bytes> / kWindow;

// The rows that go through the table together. Each output row folds `kTaps` source rows.
template <int kTaps>
struct PickedRows {
  // One linear vector of two rows would spend a third of its time on the table.
  static constexpr int kVectors =
      std::max(kRowsAtOnce / kRowsInVector / kTaps, kTaps == 2 && kRowsInVector == 2 ? 2 : 1);
  static constexpr int kOutputs = kVectors * kRowsInVector;
  // Each row's weight, in all the lanes of its part of a vector.
  HWY_ALIGN std::int16_t weights[kTaps][kOutputs * kWindow / 2];
  const std::byte* src[kTaps][kOutputs];
  std::byte* dst[kOutputs];
  std::int64_t ahead[kOutputs];  // To the sources that take this row's place next.

  HWY_INLINE void list(const Block& block, const AlongBytes& params, std::int64_t first) {
    const Filter* across = params.across;
    const Loop& rows = block.rows;
    for (int r = 0; r < kOutputs; ++r) {
      const std::int64_t y = std::min(first + r, rows.count - 1);
      dst[r] = block.dst + y * rows.dst_stride;
      if constexpr (kTaps == 1) {
        src[0][r] = block.src + y * rows.src_stride;
        ahead[r] = kOutputs * rows.src_stride;
      } else {
        const std::int64_t entry = (rows.range->out_begin + y) * across->pitch;
        const std::int64_t later = std::min<std::int64_t>(kOutputs, rows.count - 1 - y);
        ahead[r] =
            (later > 0 ? across->sources[entry + later * across->pitch] - across->sources[entry]
                       : kTaps) *
            rows.src_stride;
        if (kTaps == 2 && kWindow == kLine && params.fetches_within_rows) ahead[r] = kFarAhead / 2;
        for (int t = 0; t < kTaps; ++t) {
          src[t][r] =
              block.src + (across->sources[entry + t] - rows.range->in_begin) * rows.src_stride;
          const hn::CappedTag<std::int16_t, kWindow / 2> part;
          hn::Store(hn::Set(part, across->fixed.weights[entry + t]), part,
                    weights[t] + r * kWindow / 2);
        }
      }
    }
  }
};

template <class D = Bytes>
HWY_INLINE hn::Vec<D> load_entry(const std::byte* entry) {
  if constexpr (kRowsInVector == 1) return hn::Load(D{}, elements<std::uint8_t>(entry));
  return hn::LoadDup128(D{}, elements<std::uint8_t>(entry));
}

// Two vectors with one byte in each 16-bit lane, from one window or from two in a row.
template <class V, int kWindows>
HWY_INLINE void pick_bytes(const V (&windows)[kWindows], const V* places,
                           hn::Vec<Shorts> (&picked)[2]) {
  using D = hn::DFromV<V>;
  if constexpr (kWindow == 16) {
    for (int h = 0; h < 2; ++h)
      picked[h] = hn::BitCast(Shorts{}, hn::TableLookupBytesOr0(windows[0], places[h]));
  } else if constexpr (kWindows == 1) {
    const auto is_low = hn::TestBit(hn::Iota(D{}, 1), hn::Set(D{}, 1));
    for (int h = 0; h < 2; ++h) {
      // The permutes read only the low bits of each place.
      const decltype(hn::IndicesFromVec(D{}, places[h])) indices{places[h].raw};
      picked[h] = hn::BitCast(
          Shorts{}, hn::IfThenElseZero(is_low, hn::TableLookupLanes(windows[0], indices)));
    }
  } else {
    // A permute of two windows is slow, so one serves both vectors.
    const hn::Repartition<std::uint16_t, D> pairs;
    const auto low = hn::Set(pairs, 0xFF);
    const auto both = hn::OrAnd(hn::ShiftLeft<8>(hn::BitCast(pairs, places[1])),
                                hn::BitCast(pairs, places[0]), low);
    const decltype(hn::IndicesFromVec(D{}, places[0])) indices{both.raw};
    const auto bytes =
        hn::BitCast(pairs, hn::TwoTablesLookupLanes(D{}, windows[0], windows[1], indices));
    picked[0] = hn::BitCast(Shorts{}, hn::And(bytes, low));
    picked[1] = hn::BitCast(Shorts{}, hn::ShiftRight<8>(bytes));
  }
}

// One Pick's entries, in registers if there are few. `kPairs` is 0 when the count is not fixed.
template <class In, int kPairs, int kWindows>
struct HeldPick {
  using Ints = hn::Repartition<std::int32_t, Shorts>;
  hn::Vec<Ints> start;
  hn::Vec<Ints> shift;
  hn::Vec<Bytes> flip;
  std::int64_t pairs;
  std::int64_t spacing;
  const std::byte* entries;
  hn::Vec<Bytes> held[2 + 2 * kPairs];

  static HWY_INLINE HeldPick of(const AlongBytes& params) {
    // Signed samples are flipped to unsigned ones.
    return {hn::Set(Ints{}, sum_start(params.fixed, DataType::uint8)),
            hn::Set(Ints{}, sum_shift(params.fixed, DataType::uint8)),
            hn::Set(Bytes{}, static_cast<std::uint8_t>(128 - middle_of(params.src_type))),
            kPairs != 0 ? kPairs : params.pairs,
            2 * params.pixel,
            nullptr,
            {}};
  }

  HWY_INLINE void load(const std::byte* first) {
    entries = first;
    unrolled<2 + 2 * kPairs>([&](int i)
                                 RESPOOL_BODY { held[i] = load_entry(first + i * kWindow); });
  }

  // One pair of taps, for as many rows as fill a vector.
  HWY_INLINE void pick(const std::byte* const* rows, std::int64_t offset,
                       hn::Vec<Shorts> (&picked)[2]) const {
#if HWY_ARCH_ARM_A64
    if constexpr (kWindows == 2) {
      // The table must lie in neighbouring registers, where only one load leaves it.
      const uint8x16x2_t table = vld1q_u8_x2(elements<std::uint8_t>(rows[0] + offset));
      unrolled<2>([&](int h) RESPOOL_BODY {
        picked[h] = hn::BitCast(Shorts{}, hn::Vec<Bytes>(vqtbl2q_u8(table, held[h].raw)));
        if (std::is_signed_v<In>) picked[h] = hn::Xor(picked[h], hn::Set(Shorts{}, 0x80));
      });
      return;
    }
#endif
    hn::Vec<Bytes> windows[kWindows];
    unrolled<kWindows>([&](int w) RESPOOL_BODY {
      windows[w] = load_parts<kWindow>(
          Bytes{}, [&](int row) RESPOOL_BODY { return rows[row] + (offset + w * kWindow); });
      // For unsigned samples it changes nothing, but keeps GCC from loading a wide window twice.
      if (std::is_signed_v<In> || (kWindow == kLine && kWindows == 1)) {
        windows[w] = hn::Xor(windows[w], flip);
      }
    });
    pick_bytes(windows, held, picked);
  }

  // The values between folds, for as many rows as fill the vectors.
  template <int kVectors>
  HWY_INLINE void fold(const std::byte* const* rows, std::int64_t offset,
                       hn::Vec<Shorts> (&values)[kVectors]) const {
    hn::Vec<Ints> sums[2 * kVectors];
    unrolled<2 * kVectors>([&](int i) RESPOOL_BODY { sums[i] = start; });
    const auto add_pair = [&](std::int64_t pair) RESPOOL_BODY {
      unrolled<kVectors>([&](int i) RESPOOL_BODY {
        hn::Vec<Shorts> picked[2];
        pick(rows + i * kRowsInVector, offset + pair * spacing, picked);
        const auto weights = [&](std::int64_t entry) RESPOOL_BODY {
          return hn::BitCast(Shorts{},
                             kPairs != 0 ? held[entry] : load_entry(entries + entry * kWindow));
        };
        add_products(sums[2 * i], sums[2 * i + 1], picked,
                     {weights(2 + 2 * pair), weights(3 + 2 * pair)});
      });
    };
    if constexpr (kPairs != 0) {
      unrolled<kPairs>(add_pair);
    } else {
      HWY_UNROLL(1)
      for (std::int64_t pair = 0; pair < pairs; ++pair) add_pair(pair);
    }
    unrolled<kVectors>([&](int i) RESPOOL_BODY {
      values[i] = shift_and_pack(Shorts{}, sums[2 * i], sums[2 * i + 1], shift);
    });
  }
};

template <class Out, int kVectors>
HWY_INLINE void store_pick(const Pick& pick, const hn::Vec<Shorts> (&values)[kVectors], int middle,
                           std::byte* const* rows) {
  constexpr std::int64_t kBytes = kWindow / 2 * sizeof(Out);
  const auto store = [&](const auto& put) RESPOOL_BODY {
    unrolled<kVectors>([&](int i) RESPOOL_BODY {
      const auto put_row = [&](auto part, int row) RESPOOL_BODY {
        put(hn::ResizeBitCast(hn::CappedTag<std::uint8_t, kBytes>{}, part),
            rows[row] + pick.dst_offset * sizeof(Out));
      };
      if constexpr (sizeof(Out) == 2) {
        split_parts<kRowsInVector>(values[i], i * kRowsInVector, put_row);
      } else if constexpr (const auto levels = whole_levels(values[i]); kRowsInVector == 1) {
        put_row(as_samples(hn::DemoteTo(hn::Rebind<std::int8_t, Shorts>{}, levels), middle), i);
      } else {
        const auto samples = pack_blocks(hn::Repartition<std::int8_t, Shorts>{}, levels, levels);
        split_parts<kRowsInVector>(as_samples(samples, middle), i * kRowsInVector, put_row);
      }
    });
  };
  if (HWY_LIKELY(pick.stored == kWindow / 2)) {
    store([](auto v, std::byte* to) RESPOOL_BODY {
      hn::StoreU(v, hn::DFromV<decltype(v)>{}, elements<std::uint8_t>(to));
    });
  } else {
    store([&](auto v, std::byte* to)
              RESPOOL_BODY { store_bytes(v, to, pick.stored * sizeof(Out)); });
  }
}

template <class In, class Out, int kPairs, int kTaps, int kWindows,
          Products kProducts = usual_products(kTaps)>
void along_bytes(const Block& block, const AlongBytes& params) {
  using Rows = PickedRows<kTaps>;
  const std::int64_t first = params.first[block.columns.range->tile];
  const Pick* picks = params.picks;
  const std::int64_t end = params.first[block.columns.range->tile + 1];
  auto held = HeldPick<In, kPairs, kWindows>::of(params);
  const std::int64_t entry_bytes = (2 * held.pairs + 2) * kWindow;
  const int middle = middle_of(params.src_type);
  for (std::int64_t y = 0; y < block.rows.count; y += Rows::kOutputs) {
    Rows rows;
    rows.list(block, params, y);
    const std::byte* entries = params.entries + first * entry_bytes;
    for (std::int64_t index = first; index < end; ++index, entries += entry_bytes) {
      const Pick pick = picks[index];
      held.load(entries);
      hn::Vec<Shorts> sums[Rows::kVectors];
      unrolled<kTaps>([&](int t) RESPOOL_BODY {
        hn::Vec<Shorts> values[Rows::kVectors];
        held.fold(rows.src[t], pick.src_offset, values);
        unrolled<Rows::kVectors>([&](int i) RESPOOL_BODY {
          if constexpr (kTaps == 1) {
            sums[i] = values[i];
          } else {
            sums[i] =
                add_product<kProducts>(t, t == 0 ? values[i] : sums[i], values[i],
                                       hn::Load(Shorts{}, rows.weights[t] + i * kLanes<Shorts>));
          }
        });
      });
      store_pick<Out>(pick, sums, middle, rows.dst);
      const auto fetch = [&](std::int64_t r) RESPOOL_BODY {
        unrolled<kTaps>([&](int t) RESPOOL_BODY {
          Lookahead::at(rows.src[t][r], rows.ahead[r] + pick.src_offset)
              .template fetch<kWindows * kWindow>();
        });
      };
      // Narrow windows reach a new cache line only every few Picks.
      if constexpr (kWindow == kLine) {
        unrolled<Rows::kOutputs>(fetch);
      } else {
        fetch(index & (Rows::kOutputs - 1));
      }
    }
  }
}

template <class In, class Out, int kWindows = 1>
Kernel<AlongBytes> find_pairs(const AlongBytes& params) {
  if constexpr (kTarget.joins_windows && kWindows == 1) {
    if (params.window_bytes > kWindow) return find_pairs<In, Out, 2>(params);
  }
  if constexpr (sizeof(Out) == 1) {
    if (params.across != nullptr) {
      if (params.fixed.rounding == Rounding::truncated) {
        return along_bytes<std::uint8_t, std::uint8_t, 1, 2, kWindows, Products::truncated>;
      }
      return params.pairs == 1 ? along_bytes<In, Out, 1, 2, kWindows>
                               : along_bytes<In, Out, 2, 4, kWindows>;
    }
  } else if constexpr (std::is_unsigned_v<In>) {
    if (params.pairs == 1) return along_bytes<In, Out, 1, 1, kWindows>;
    if (params.pairs == 2) return along_bytes<In, Out, 2, 1, kWindows>;
    if (params.pairs == 3) return along_bytes<In, Out, 3, 1, kWindows>;
  }
  return along_bytes<In, Out, 0, 1, kWindows>;
}

}  // namespace

Kernel<AlongBytes> find(const AlongBytes& params) {
  // With a row in each block, a steep cubic would read sixteen at once.
  const bool scatters =
      kRowsInVector > 1 && params.across != nullptr && params.pairs > 1 && params.across->step > 4;
  if (const auto narrower = find_narrower(params, params.window_bytes < kWindow || scatters)) {
    return narrower;
  }
  return ByteTypes::find(params.src_type, [&]<class In>() {
    return params.dst_type == DataType::int16 ? find_pairs<In, std::int16_t>(params)
                                              : find_pairs<In, In>(params);
  });
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
