// A group of rows goes through the Patches together. For each pair of taps, a row loads a window,
// shuffles the taps into 16-bit lanes, and adds their products to 32-bit sums. Where bytes move
// only within 16-byte blocks, each block of a vector serves a row of its own. Half Patches go in
// twos: each has its own window, and fills half of the lanes.
#include "kernels/filter/horizontal_bytes.hpp"

#include "kernels/filter/fixed_point_simd.hpp"
#include "kernels/simd/blocks.hpp"
#include "kernels/simd/prefetch.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::filter::RESPOOL_TARGET {
namespace {

constexpr std::int64_t kWindow = kTarget.byte_window;
constexpr int kRowsInVector = kLanes<Bytes> / kWindow;

// The rows that go through the table together. Each output row folds `kTaps` source rows.
template <int kTaps>
struct RowGroup {
  // AVX2's linear filter takes two vectors, since one would spend a third of its time on the table.
  static constexpr int kVectors =
      std::max(kRowsAtOnce / kRowsInVector / kTaps, kTaps == 2 && kRowsInVector == 2 ? 2 : 1);
  static constexpr int kOutputs = kVectors * kRowsInVector;
  // Each row's weight, in all the lanes of its part of a vector.
  HWY_ALIGN std::int16_t weights[kTaps][kOutputs * kWindow / 2];
  const std::byte* src[kTaps][kOutputs];
  std::byte* dst[kOutputs];
  std::int64_t ahead[kOutputs];  // To the source that has this place in the next group.

  HWY_INLINE void list(const Block& block, const HorizontalBytes& params, std::int64_t first) {
    const Filter* across = params.across;
    const Loop& rows = block.rows;
    for (int r = 0; r < kOutputs; ++r) {
      const std::int64_t y = std::min(first + r, rows.count - 1);
      dst[r] = opaque(block.dst + y * rows.dst_stride);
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

HWY_INLINE hn::Vec<Bytes> load_entry(const std::byte* entry) {
  if constexpr (kRowsInVector == 1) return hn::Load(Bytes{}, elements<std::uint8_t>(entry));
  return hn::LoadDup128(Bytes{}, elements<std::uint8_t>(entry));
}

// Two vectors with one byte in each 16-bit lane, from one window or from two in a row.
template <class V, int kWindows>
HWY_INLINE void pick_bytes(const V (&windows)[kWindows], const V* places,
                           hn::Vec<Shorts> (&picked)[2]) {
  using D = hn::DFromV<V>;
  if constexpr (kWindow == 16) {
    for (int h = 0; h < 2; ++h)
      picked[h] = hn::BitCast(Shorts{}, hn::TableLookupBytesOr0(windows[h % kWindows], places[h]));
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

// One pair of taps for as many rows as fill a vector. `flip` makes signed samples unsigned.
template <class In, int kWindows>
HWY_INLINE void pick_pair(const std::byte* const* rows, const std::int64_t (&offsets)[2],
                          const hn::Vec<Bytes> (&places)[2], hn::Vec<Bytes> flip,
                          hn::Vec<Shorts> (&picked)[2]) {
#if HWY_ARCH_ARM_A64
  if constexpr (kWindows == 2) {
    // The table must lie in neighbouring registers, where only one load leaves it.
    const uint8x16x2_t table = vld1q_u8_x2(elements<std::uint8_t>(rows[0] + offsets[0]));
    unrolled<2>([&](int h) RESPOOL_BODY {
      picked[h] = hn::BitCast(Shorts{}, hn::Vec<Bytes>(vqtbl2q_u8(table, places[h].raw)));
      if (std::is_signed_v<In>) picked[h] = hn::Xor(picked[h], hn::Set(Shorts{}, 0x80));
    });
    return;
  }
#endif
  hn::Vec<Bytes> windows[kWindows];
  unrolled<kWindows>([&](int w) RESPOOL_BODY {
    const std::int64_t offset = kTarget.joins_windows ? offsets[0] + w * kWindow : offsets[w];
    windows[w] =
        load_parts<kWindow>(Bytes{}, [&](int row) RESPOOL_BODY { return rows[row] + offset; });
    if (std::is_signed_v<In>) windows[w] = hn::Xor(windows[w], flip);
    if constexpr (kWindow == kLine && kWindows == 1) hold_in_register(windows[w].raw);
  });
  pick_bytes(windows, places, picked);
}

// Stores the Patch that has share `kShare` of the lanes in each row's part of the vectors.
template <class Out, int kShares, int kShare, int kVectors>
HWY_INLINE void store_patch(const Patch& patch, const hn::Vec<Shorts> (&values)[kVectors],
                            int middle, std::byte* const* rows) {
  constexpr std::int64_t kBytes = kWindow / 2 / kShares * sizeof(Out);
  const std::int64_t offset = patch.dst_offset;
  with_stored_bytes<kBytes>(patch.stored, [&](std::int64_t bytes) RESPOOL_BODY {
    const auto put = [&](auto part, int row) RESPOOL_BODY {
      if constexpr (kShare > 0)
        part = hn::ShiftRightBytes<kBytes>(hn::DFromV<decltype(part)>{}, part);
      store_up_to(hn::ResizeBitCast(hn::CappedTag<std::uint8_t, kBytes>{}, part),
                  rows[row] + offset, bytes);
    };
    unrolled<kVectors>([&](int i) RESPOOL_BODY {
      if constexpr (sizeof(Out) == 2) {
        split_parts<kRowsInVector>(values[i], i * kRowsInVector, put);
      } else if constexpr (const auto levels = whole_levels(values[i]); kRowsInVector == 1) {
        put(as_samples(hn::DemoteTo(hn::Rebind<std::int8_t, Shorts>{}, levels), middle), i);
      } else {
        const auto samples = pack_blocks(hn::Repartition<std::int8_t, Shorts>{}, levels, levels);
        split_parts<kRowsInVector>(as_samples(samples, middle), i * kRowsInVector, put);
      }
    });
  });
}

// `kPairs` is 0 if the count is not fixed. Each output row folds `kTaps` source rows.
template <class In, class Out, int kPairs, int kTaps, int kWindows,
          Products kProducts = usual_products(kTaps)>
void horizontal_bytes(const Block& block, const HorizontalBytes& params) {
  // Where a shuffle cannot join two windows, each belongs to a half Patch.
  constexpr int kPatches = kTarget.joins_windows ? 1 : kWindows;
  using Rows = RowGroup<kTaps>;
  constexpr int kVectors = Rows::kVectors;
  const hn::Repartition<std::int32_t, Shorts> ints;
  const auto start = hn::Set(ints, sum_start(params.fixed, DataType::uint8));
  const auto shift = hn::Set(ints, sum_shift(params.fixed, DataType::uint8));
  const std::int64_t pairs = kPairs != 0 ? kPairs : ceil_div(params.patches.taps, 2);
  const std::int64_t spacing = 2 * params.pixel;
  const int middle = middle_of(params.src_type);
  const auto flip = hn::Set(Bytes{}, static_cast<std::uint8_t>(128 - middle));
  const PatchRow own = params.patches.of(block);
  for (std::int64_t y = 0; y < block.rows.count; y += Rows::kOutputs) {
    Rows rows;
    rows.list(block, params, y);
    const std::byte* entries = own.entries;
    for (std::int64_t index = 0; index < own.count;
         index += kPatches, entries += (2 + 2 * pairs) * kWindow) {
      // A half Patch that is left over at the end of a row is made twice.
      const std::int64_t second = kPatches == 2 && index + 1 < own.count ? 1 : 0;
      const std::int64_t offsets[] = {own.starts[index], own.starts[index + second]};
      const auto entry = [&](std::int64_t i, int half) RESPOOL_BODY {
        return load_entry(
            entries + (kPatches == 1 ? 2 * i + half : i + half * second * (1 + pairs)) * kWindow);
      };
      const hn::Vec<Bytes> places[] = {entry(0, 0), entry(0, 1)};
      hn::Vec<Shorts> results[kVectors];
      unrolled<kTaps>([&](int t) RESPOOL_BODY {
        hn::Vec<decltype(ints)> sums[2 * kVectors];
        unrolled<2 * kVectors>([&](int i) RESPOOL_BODY { sums[i] = start; });
        const auto add_pair = [&](std::int64_t pair) RESPOOL_BODY {
          const auto weights = [&](int half) RESPOOL_BODY {
            return hn::BitCast(Shorts{}, entry(1 + pair, half));
          };
          unrolled<kVectors>([&](int i) RESPOOL_BODY {
            hn::Vec<Shorts> picked[2];
            pick_pair<In, kWindows>(rows.src[t] + i * kRowsInVector,
                                    {offsets[0] + pair * spacing, offsets[1] + pair * spacing},
                                    places, flip, picked);
            add_products(sums[2 * i], sums[2 * i + 1], picked, {weights(0), weights(1)});
          });
        };
        unrolled<kPairs>(add_pair);
        HWY_UNROLL(1)
        for (std::int64_t pair = kPairs; pair < pairs; ++pair) add_pair(pair);
        unrolled<kVectors>([&](int i) RESPOOL_BODY {
          const auto value = shift_and_pack(Shorts{}, sums[2 * i], sums[2 * i + 1], shift);
          if (t == 0) results[i] = value;
          if constexpr (kTaps > 1) {
            const auto weight = hn::Load(Shorts{}, rows.weights[t] + i * kLanes<Shorts>);
            results[i] = add_tap<kProducts>(t, results[i], value, weight);
          }
        });
      });
      store_patch<Out, kPatches, 0>(own.list[index], results, middle, rows.dst);
      if constexpr (kPatches == 2)
        store_patch<Out, 2, 1>(own.list[index + second], results, middle, rows.dst);
      const auto fetch = [&](std::int64_t r) RESPOOL_BODY {
        unrolled<kTaps>([&](int t) RESPOOL_BODY {
          Lookahead::at(rows.src[t][r], rows.ahead[r] + offsets[0])
              .template fetch<kWindows * kWindow>();
        });
      };
      // Narrow windows reach a new cache line only every few Patches, so the rows take turns.
      if constexpr (kWindow == kLine) {
        unrolled<Rows::kOutputs>(fetch);
      } else {
        unrolled<kPatches>([&](int i) RESPOOL_BODY { fetch((index + i) & (Rows::kOutputs - 1)); });
      }
    }
  }
}

template <class T, int kWindows>
Kernel<HorizontalBytes> find_both_axes(const HorizontalBytes& params) {
  if (params.fixed.rounding == Rounding::truncated) {
    return horizontal_bytes<std::uint8_t, std::uint8_t, 1, 2, kWindows, Products::truncated>;
  }
  return params.patches.taps <= 2 ? horizontal_bytes<T, T, 1, 2, kWindows>
                                  : horizontal_bytes<T, T, 2, 4, kWindows>;
}

template <class In, class Out, int kWindows = 1>
Kernel<HorizontalBytes> find_pairs([[maybe_unused]] const HorizontalBytes& params) {
  if constexpr (kTarget.joins_windows && kWindows == 1) {
    if (params.two_windows) return find_pairs<In, Out, 2>(params);
  }
  if constexpr (std::is_same_v<Out, std::uint8_t> &&
                HorizontalBytes::takes_half_patches(kTarget, DataType::uint8)) {
    if (params.half_patches) return find_both_axes<Out, 2>(params);
  }
  if constexpr (kTarget.specialised && sizeof(Out) == 1) {
    if (params.across != nullptr) return find_both_axes<Out, kWindows>(params);
  } else if constexpr (kTarget.specialised && std::is_unsigned_v<In>) {
    if (params.patches.taps <= 2) return horizontal_bytes<In, Out, 1, 1, kWindows>;
    if (params.patches.taps <= 4) return horizontal_bytes<In, Out, 2, 1, kWindows>;
    if (params.patches.taps <= 6) return horizontal_bytes<In, Out, 3, 1, kWindows>;
  }
  return horizontal_bytes<In, Out, 0, 1, kWindows>;
}

}  // namespace

Kernel<HorizontalBytes> find(const HorizontalBytes& params) {
  return find_typed<HorizontalBytes>(
      params, [&]<class In, class Out>() { return find_pairs<In, Out>(params); });
}

}  // namespace respool::filter::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
