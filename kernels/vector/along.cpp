// Interpolation within rows by in-register permutes. A Step's lanes and weights are loaded once,
// and serve several rows.
#include "kernels/params/along.hpp"
#include "kernels/vector/blocks.hpp"
#include "kernels/vector/prefetch.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

constexpr std::int64_t kVectorBytes = kLanes<Bytes>;
// A band's rows stay in the first-level cache from one Step to the next.
constexpr std::int64_t kAlongBandBytes = 8192;
constexpr int kFewRows = 4;

// The StepFormats. Each loads a table entry, picks from the source, and stores.
template <bool kByLane>
struct OneRow {
  using D = Bytes;
  using ByteVector = hn::Vec<D>;
  static constexpr int kRows = 1;
  static constexpr std::int64_t kBytes = kVectorBytes;

  static HWY_INLINE ByteVector entry(const std::byte* table) {
    return hn::Load(Bytes{}, elements<std::uint8_t>(table));
  }

  static HWY_INLINE ByteVector pick(const std::byte* window, std::int64_t /*to_next_row*/,
                                    ByteVector where) {
    if constexpr (kByLane) {
      using Lane = std::uint32_t;
      const hn::ScalableTag<Lane> d;
      const auto lanes = hn::IndicesFromVec(d, hn::BitCast(d, where));
      return hn::BitCast(Bytes{},
                         hn::TableLookupLanes(hn::LoadU(d, elements<Lane>(window)), lanes));
    } else {
      return hn::TableLookupBytes(hn::LoadDup128(Bytes{}, elements<std::uint8_t>(window)), where);
    }
  }

  template <class Store>
  static HWY_INLINE void store(ByteVector v, std::byte* dst, std::int64_t /*to_next_row*/,
                               const Store& store_row) {
    store_row(v, dst);
  }
};

// For where a permute across blocks is slow, or spans few more of the sources of a shrinking row.
template <class Both = hn::CappedTag<std::uint8_t, 2 * kBlockBytes>>
struct TwoRows {
  using D = Both;
  using ByteVector = hn::Vec<D>;
  static constexpr int kRows = 2;
  static constexpr std::int64_t kBytes = kBlockBytes;
  using Half = hn::Half<D>;

  static HWY_INLINE ByteVector entry(const std::byte* table) {
    return hn::LoadDup128(D{}, elements<std::uint8_t>(table));
  }

  static HWY_INLINE ByteVector pick(const std::byte* window, std::int64_t to_next_row,
                                    ByteVector where) {
    return hn::TableLookupBytes(
        hn::Combine(D{}, hn::LoadU(Half{}, elements<std::uint8_t>(window + to_next_row)),
                    hn::LoadU(Half{}, elements<std::uint8_t>(window))),
        where);
  }

  template <class Store>
  static HWY_INLINE void store(ByteVector v, std::byte* dst, std::int64_t to_next_row,
                               const Store& store_row) {
    store_row(hn::LowerHalf(Half{}, v), dst);
    store_row(hn::UpperHalf(Half{}, v), dst + to_next_row);
  }
};

// In place of a tap count that only the table knows.
constexpr int kAnyTaps = 0;

// One Step's entries, in registers if there are few.
template <class Format, int kTaps, class T>
struct HeldStep {
  using ByteVector = hn::Vec<typename Format::D>;
  static constexpr int kRoom = kTaps == kAnyTaps ? kMostUniformTaps : kTaps;
  int count;
  std::int64_t windows[kRoom];
  ByteVector where[kRoom];
  ByteVector weights[kRoom];

  HWY_INLINE void load(const Steps& table, std::int64_t step) {
    constexpr std::int64_t kTapBytes = 2 * Format::kBytes;
    count = kTaps == kAnyTaps ? std::clamp(table.taps, 1, kRoom) : kRoom;
    for (int t = 0; t < count; ++t) {
      const std::int64_t entry = step * count + t;
      windows[t] = table.windows[entry];
      where[t] = Format::entry(table.vectors + entry * kTapBytes);
      weights[t] = Format::entry(table.vectors + entry * kTapBytes + Format::kBytes);
    }
  }

  HWY_INLINE ByteVector operator()(const std::byte* row, std::int64_t to_next_row) const {
    const hn::Repartition<T, typename Format::D> d;
    const auto pick = [&](int t) RESPOOL_BODY {
      return Format::pick(row + windows[t], to_next_row, where[t]);
    };
    auto sum = hn::Mul(hn::BitCast(d, pick(0)), hn::BitCast(d, weights[0]));
    for (int t = 1; t < count; ++t) {
      const auto tap = hn::BitCast(d, pick(t));
      const auto weight = hn::BitCast(d, weights[t]);
      // As in the scalar kernels, float64 fuses no multiply and add.
      sum = sizeof(T) == 4 ? hn::MulAdd(tap, weight, sum) : hn::Add(sum, hn::Mul(tap, weight));
    }
    return hn::BitCast(typename Format::D{}, sum);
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

// A periodic table has few Steps, each of which goes down a band of rows, `kVectors` at a time.
// `rows` has a count that is a multiple of those, or strides of zero.
template <class Format, int kTaps, class T, int kVectors>
HWY_NOINLINE void permute_band(const std::byte* src, std::byte* dst, const Loop rows,
                               std::int64_t tile, const Steps table) {
  for (std::int64_t s = table.first_step[tile]; s < table.first_step[tile + 1]; ++s) {
    const Step step = table.steps[s];
    HeldStep<Format, kTaps, T> held;
    held.load(table, s);
    with_store<Format>(step, [&](const auto& store) RESPOOL_BODY {
      for (std::int64_t y = 0; y < rows.count; y += kVectors * Format::kRows) {
        const std::byte* from = src + y * rows.src_stride;
        std::byte* to = dst + step.dst_offset + y * rows.dst_stride;
        for (std::int64_t left = step.repeats;; from += step.src_advance, to += step.dst_advance) {
          hn::Vec<typename Format::D> results[kVectors];
          unrolled<kVectors>([&](int i) RESPOOL_BODY {
            results[i] = held(from + i * Format::kRows * rows.src_stride, rows.src_stride);
          });
          unrolled<kVectors>([&](int i) RESPOOL_BODY {
            Format::store(results[i], to + i * Format::kRows * rows.dst_stride, rows.dst_stride,
                          store);
          });
          if (--left == 0) break;
        }
      }
    });
  }
}

// Any other table is read once for every few rows, in order.
template <class Format, int kTaps, class T, int kRows, bool kPrefetches = false>
HWY_NOINLINE void permute_few(const std::byte* src, std::byte* dst, const Loop rows,
                              std::int64_t tile, const Steps table) {
  constexpr int kVectors = kRows / Format::kRows;
  const std::byte* from[kVectors];
  std::byte* to[kVectors];
  unrolled<kVectors>([&](int i) RESPOOL_BODY {
    from[i] = as_base<kVectors>(src + i * Format::kRows * rows.src_stride);
    to[i] = as_base<kVectors>(dst + i * Format::kRows * rows.dst_stride);
  });
  const std::int64_t end = table.first_step[tile + 1];
  for (std::int64_t s = table.first_step[tile]; s < end; ++s) {
    HeldStep<Format, kTaps, T> held;
    held.load(table, s);
    hn::Vec<typename Format::D> results[kVectors];
    unrolled<kVectors>([&](int i) RESPOOL_BODY { results[i] = held(from[i], rows.src_stride); });
    const std::int64_t offset = table.steps[s].dst_offset;
    with_store<Format>(table.steps[s], [&](const auto& store) RESPOOL_BODY {
      unrolled<kVectors>([&](int i) RESPOOL_BODY {
        Format::store(results[i], to[i] + offset, rows.dst_stride, store);
      });
    });
    // Hardware does not prefetch for rows that are written side by side.
    for (int r = 0; kPrefetches && r < kRows; ++r) {
      prefetch(dst + offset, (kRows + r) * rows.dst_stride);
    }
  }
}

template <class Format, int kTaps, class T = float>
void permute(const Block& block, const Along& params) {
  const Loop& rows = block.rows;
  const std::int64_t row_bytes = block.columns.count * params.pixel_bytes;
  const std::int64_t band =
      params.steps.periodic
          ? std::max<std::int64_t>(kFewRows, kAlongBandBytes / row_bytes & -kFewRows)
          : kFewRows;
  const auto few = params.streams_dst ? permute_few<Format, kTaps, T, kFewRows, kMayPrefetch>
                                      : permute_few<Format, kTaps, T, kFewRows>;
  for (std::int64_t y = 0; y < rows.count;) {
    Loop part = rows;
    part.count = std::min(band, rows.count - y) & -Format::kRows;
    if (part.count == 0) part = {1, 0, 0};
    auto run =
        !params.steps.periodic && part.count == kFewRows ? few : permute_band<Format, kTaps, T, 1>;
    // NEON has the registers to share a loop's overhead among more rows.
    if constexpr (kIsNeon && kTaps != kAnyTaps && sizeof(T) == 4) {
      if (params.steps.periodic && part.count >= kFewRows) {
        part.count &= -kFewRows;
        run = permute_band<Format, kTaps, T, kFewRows>;
      } else if (rows.count - y >= 2 * kFewRows) {
        part.count = 2 * kFewRows;
        run = permute_few<Format, kTaps, T, 2 * kFewRows>;
      }
    }
    run(block.src + y * rows.src_stride, block.dst + y * rows.dst_stride, part,
        block.columns.range->tile, params.steps);
    y += part.count;
  }
}

template <class Format>
Kernel<Along> find_weighted(const Along& params) {
  const int taps = params.steps.taps;
  if (params.precise)
    return taps == 2 ? permute<Format, 2, double> : permute<Format, kAnyTaps, double>;
  switch (taps) {
    case 2:
      return permute<Format, 2>;
    case 3:
      return permute<Format, 3>;
    case 4:
      return permute<Format, 4>;
    default:
      return permute<Format, kAnyTaps>;
  }
}

}  // namespace

Kernel<Along> find(const Along& params) {
#if HWY_TARGET <= HWY_AVX2
  if (params.steps.format.vector_bytes < kVectorBytes) {
    return find_weighted<TwoRows<>>(params);
  }
#endif
  return find_weighted<OneRow<(kVectorBytes > 2 * kBlockBytes)>>(params);
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
