// Resampling within rows by in-register permutes. A Step's lanes and weights are loaded once, and
// serve several rows.
#pragma once

#include "kernels/params/steps.hpp"
#include "kernels/vector/pieces.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {

inline constexpr std::int64_t kVectorBytes = kLanes<Bytes>;
inline constexpr std::int64_t kBlockBytes = 16;
// A band's rows stay in the first-level cache from one Step to the next.
inline constexpr std::int64_t kBandBytes = 8192;
inline constexpr int kFewRows = 4;

using ByteVector = hn::Vec<Bytes>;

// The StepFormats. Each loads a table entry, picks from the source, and stores.
template <class Lane, bool kByLane>
struct OneRow {
  static constexpr int kRows = 1;
  static constexpr std::int64_t kBytes = kVectorBytes;

  static HWY_INLINE ByteVector entry(const std::byte* table) {
    return hn::Load(Bytes{}, elements<std::uint8_t>(table));
  }

  static HWY_INLINE ByteVector pick(const std::byte* window, std::ptrdiff_t /*to_next_row*/,
                                    ByteVector where) {
    if constexpr (kByLane) {
      const hn::ScalableTag<Lane> d;
      const auto lanes = hn::IndicesFromVec(d, hn::BitCast(d, where));
      return hn::BitCast(Bytes{},
                         hn::TableLookupLanes(hn::LoadU(d, elements<Lane>(window)), lanes));
    } else {
      return hn::TableLookupBytes(hn::LoadDup128(Bytes{}, elements<std::uint8_t>(window)), where);
    }
  }

  template <class Store>
  static HWY_INLINE void store(ByteVector v, std::byte* dst, std::ptrdiff_t /*to_next_row*/,
                               const Store& store_row) {
    store_row(v, dst);
  }
};

// For AVX2, whose permutes across blocks are slow and span few of the sources of a shrinking row.
template <class D = Bytes>
struct TwoRows {
  static constexpr int kRows = 2;
  static constexpr std::int64_t kBytes = kBlockBytes;
  using Half = hn::Half<D>;

  static HWY_INLINE ByteVector entry(const std::byte* table) {
    return hn::LoadDup128(D{}, elements<std::uint8_t>(table));
  }

  static HWY_INLINE ByteVector pick(const std::byte* window, std::ptrdiff_t to_next_row,
                                    ByteVector where) {
    return hn::TableLookupBytes(
        hn::Combine(D{}, hn::LoadU(Half{}, elements<std::uint8_t>(window + to_next_row)),
                    hn::LoadU(Half{}, elements<std::uint8_t>(window))),
        where);
  }

  template <class Store>
  static HWY_INLINE void store(ByteVector v, std::byte* dst, std::ptrdiff_t to_next_row,
                               const Store& store_row) {
    store_row(hn::LowerHalf(Half{}, v), dst);
    store_row(hn::UpperHalf(Half{}, v), dst + to_next_row);
  }
};

// In place of a tap count: one tap and no arithmetic, or a count that only the table knows.
inline constexpr int kPicks = -1;
inline constexpr int kAnyTaps = 0;

// One Step's entries, in registers if there are few.
template <class Format, int kTaps>
struct HeldStep {
  static constexpr int kRoom = kTaps == kAnyTaps ? kMostUniformTaps : std::max(kTaps, 1);
  int count;
  std::ptrdiff_t windows[kRoom];
  ByteVector where[kRoom];
  ByteVector weights[kRoom];

  HWY_INLINE void load(const Steps& table, std::int64_t step) {
    constexpr std::int64_t kTapBytes = (kTaps == kPicks ? 1 : 2) * Format::kBytes;
    count = kTaps == kAnyTaps ? std::clamp(table.taps, 1, kRoom) : kRoom;
    for (int t = 0; t < count; ++t) {
      const std::int64_t entry = step * count + t;
      windows[t] = table.windows[entry];
      where[t] = Format::entry(table.vectors + entry * kTapBytes);
      if constexpr (kTaps != kPicks) {
        weights[t] = Format::entry(table.vectors + entry * kTapBytes + Format::kBytes);
      }
    }
  }

  HWY_INLINE ByteVector operator()(const std::byte* row, std::ptrdiff_t to_next_row) const {
    const Floats d;
    const auto pick = [&](int t) RESPOOL_BODY {
      return Format::pick(row + windows[t], to_next_row, where[t]);
    };
    if constexpr (kTaps == kPicks) return pick(0);
    auto sum = hn::Mul(hn::BitCast(d, pick(0)), hn::BitCast(d, weights[0]));
    for (int t = 1; t < count; ++t) {
      sum = hn::MulAdd(hn::BitCast(d, pick(t)), hn::BitCast(d, weights[t]), sum);
    }
    return hn::BitCast(Bytes{}, sum);
  }
};

template <class Vector>
HWY_INLINE void store_whole(Vector v, std::byte* to) {
  hn::StoreU(v, hn::DFromV<Vector>{}, elements<std::uint8_t>(to));
}

// Calls `body(store)` with the way to store the Step.
template <class Format, class Body>
HWY_INLINE void with_store(const Step& step, const Body& body) {
  if (const std::int64_t bytes = step.bytes; HWY_UNLIKELY(bytes < Format::kBytes)) {
    body([&](auto v, std::byte* to) RESPOOL_BODY { store_bytes(v, to, bytes); });
  } else {
    body([](auto v, std::byte* to) RESPOOL_BODY { store_whole(v, to); });
  }
}

// A periodic table has few Steps, each of which goes down a band of rows. `rows` has a count that
// is a multiple of the format's, or strides of zero.
template <class Format, int kTaps>
HWY_NOINLINE void permute_band(const std::byte* src, std::byte* dst, const Loop rows,
                               std::int64_t tile, const Steps table) {
  for (std::int64_t s = table.first_step[tile]; s < table.first_step[tile + 1]; ++s) {
    const Step step = table.steps[s];
    HeldStep<Format, kTaps> held;
    held.load(table, s);
    with_store<Format>(step, [&](const auto& store) RESPOOL_BODY {
      for (std::int64_t y = 0; y < rows.count; y += Format::kRows) {
        const std::byte* from = src + (kTaps == kPicks ? rows.src_offset(y) : y * rows.src_stride);
        std::byte* to = dst + step.dst_offset + y * rows.dst_stride;
        const auto repeat = [&](const auto& put) RESPOOL_BODY {
          for (std::int64_t left = step.repeats;;
               from += step.src_advance, to += step.dst_advance) {
            put(held(from, rows.src_stride));
            if (--left == 0) break;
          }
        };
        if (kTaps == kPicks && rows.picks != nullptr && y + 1 < rows.count &&
            rows.picks[y + 1] == rows.picks[y]) {
          ++y;

          repeat([&](ByteVector v) RESPOOL_BODY {
            store(v, to);
            store(v, to + rows.dst_stride);
            prefetch(to, 4 * rows.dst_stride);
            prefetch(to, 5 * rows.dst_stride);
          });
        } else {
          repeat([&](ByteVector v) RESPOOL_BODY { Format::store(v, to, rows.dst_stride, store); });
        }
      }
    });
  }
}

// Any other table is read once for every few rows, in order.
template <class Format, int kTaps, bool kPrefetches>
HWY_NOINLINE void permute_few(const std::byte* src, std::byte* dst, const Loop rows,
                              std::int64_t tile, const Steps table) {
  constexpr int kVectors = kFewRows / Format::kRows;
  const std::byte* from[kVectors];
  for (int i = 0; i < kVectors; ++i) from[i] = src + rows.src_offset(i * Format::kRows);
  const std::int64_t end = table.first_step[tile + 1];
  for (std::int64_t s = table.first_step[tile]; s < end; ++s) {
    HeldStep<Format, kTaps> held;
    held.load(table, s);
    ByteVector results[kVectors];
    for (int i = 0; i < kVectors; ++i) results[i] = held(from[i], rows.src_stride);
    std::byte* to = dst + table.steps[s].dst_offset;
    with_store<Format>(table.steps[s], [&](const auto& store) RESPOOL_BODY {
      for (int i = 0; i < kVectors; ++i) {
        Format::store(results[i], to + i * Format::kRows * rows.dst_stride, rows.dst_stride, store);
      }
    });
    // Hardware does not prefetch for rows that are written side by side.
    for (int r = 0; kPrefetches && r < kFewRows; ++r) {
      prefetch(to, (kFewRows + r) * rows.dst_stride);
    }
  }
}

template <class Format, int kTaps, class Params>
void permute(const Block& block, const Params& params) {
  const Loop& rows = block.rows;
  const std::int64_t row_bytes = block.columns.count * params.pixel_bytes;
  const std::int64_t band =
      params.steps.periodic ? std::max<std::int64_t>(kFewRows, kBandBytes / row_bytes & -kFewRows)
                            : kFewRows;
  const auto few =
      params.streams_dst ? permute_few<Format, kTaps, true> : permute_few<Format, kTaps, false>;
  for (std::int64_t y = 0; y < rows.count;) {
    Loop part = rows;
    part.count = std::min(band, rows.count - y) & -Format::kRows;
    if (part.count == 0) part = {1, 0, 0};
    if (part.picks != nullptr) part.picks += y;
    const auto run =
        !params.steps.periodic && part.count == kFewRows ? few : permute_band<Format, kTaps>;
    run(block.src + (rows.picks != nullptr ? 0 : y * rows.src_stride),
        block.dst + y * rows.dst_stride, part, block.columns.range->tile, params.steps);
    y += part.count;
  }
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
