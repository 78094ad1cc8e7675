// Folding across rows, which the vertical kernels of filters and of pools share:
//
//   out[x] = fold over t of taps.row(t)[x], each weighed by taps.weight(t)
//
// The Taps of an output row are the source rows that it folds: their `count`, `row(t)`, `weight(t)`
// and a `scale` for the result. A few taps are folded in registers, one piece of the row at a time.
// Many would be more streams than the prefetcher can follow, so those are folded in memory: a chunk
// of columns keeps its results in a buffer, to which one group of rows after another is added.
#pragma once

#include "kernels/simd/folds.hpp"
#include "kernels/simd/pieces.hpp"
#include "kernels/simd/prefetch.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {

// The source rows of one output of a filter.
struct FilterTaps {
  const std::byte* src;
  std::int64_t stride;
  std::int64_t first_input;
  const std::int32_t* sources;
  const float* weights;
  std::int64_t count;
  static constexpr float scale = 1;
  static constexpr bool few_streams = false;

  [[nodiscard]] HWY_INLINE const std::byte* row(std::int64_t t) const {
    return src + (sources[t] - first_input) * stride;
  }
  [[nodiscard]] HWY_INLINE float weight(std::int64_t t) const { return weights[t]; }
};

// The source rows of a long window, which lie `spacing` bytes apart.
struct SpacedTaps {
  const std::byte* first;
  std::int64_t spacing;
  std::int64_t count;
  float scale;
  bool few_streams;

  [[nodiscard]] HWY_INLINE const std::byte* row(std::int64_t t) const {
    return first + t * spacing;
  }
  [[nodiscard]] static HWY_INLINE float weight(std::int64_t /*t*/) { return 1; }
};

// Whether the sources are neighbours, as in most long filters. Only the first may be repeated.
HWY_INLINE bool are_adjacent(const FilterTaps& taps) {
  return taps.sources[taps.count - 1] - taps.sources[0] == taps.count - 1 &&
         (taps.count == 1 || taps.sources[1] != taps.sources[0]);
}

// A few taps copied into locals, where they stay in registers for the whole row.
template <int kCount>
struct HeldTaps {
  static constexpr std::int64_t count = kCount;
  const std::byte* rows[kCount];
  float weights[kCount];
  float scale;

  [[nodiscard]] HWY_INLINE const std::byte* row(std::int64_t t) const { return rows[t]; }
  [[nodiscard]] HWY_INLINE float weight(std::int64_t t) const { return weights[t]; }
};

template <int kCount, class Taps>
HWY_INLINE HeldTaps<kCount> hold(const Taps& taps) {
  HeldTaps<kCount> held;
  for (int t = 0; t < kCount; ++t) {
    held.rows[t] = taps.row(t);
    held.weights[t] = taps.weight(t);
  }
  held.scale = taps.scale;
  return held;
}

// Whether fold_row() takes rows of this length. Without masks, it has no code for a partial vector.
template <class D>
HWY_INLINE bool fills_registers(D /*d*/, std::int64_t length) {
  return kPartsAreCheap || length >= kLanes<D>;
}

// Folds one piece of the row. There is at least one tap.
template <class In, class Out, class D, class Fold, class Taps, class Piece>
HWY_INLINE void fold_in_registers(D /*d*/, Fold fold, const Taps& taps, Piece piece,
                                  std::byte* dst) {
  hn::Vec<D> sums[Piece::kVectors];
  unrolled<Piece::kVectors>([&](int i) RESPOOL_BODY {
    sums[i] = fold.start(piece.template load<In>(taps.row(0), i), taps.weight(0));
  });
  for (std::int64_t t = 1; t < taps.count; ++t) {
    unrolled<Piece::kVectors>([&](int i) RESPOOL_BODY {
      sums[i] = fold.add(sums[i], piece.template load<In>(taps.row(t), i), taps.weight(t));
    });
  }
  for (auto& sum : sums) sum = Fold::finish(sum, taps.scale);
  piece.template store<Out>(sums, dst);
}

template <class In, class Out, class D, class Fold, class Taps>
HWY_INLINE void fold_row(D d, Fold fold, const Taps& taps, std::byte* dst, std::int64_t length) {
  for_each_piece<kPartsAreCheap, false, kMostVectors>(d, length, [&](auto piece) RESPOOL_BODY {
    fold_in_registers<In, Out>(d, fold, taps, piece, dst);
  });
}

// How many rows are read side by side, and how far ahead they are prefetched, if at all.
struct RowGroups {
  std::int64_t rows;
  std::int64_t ahead;

  // Rows that are far apart are a stream each, and the hardware follows only a few streams.
  template <class Taps>
  static HWY_INLINE RowGroups of(const Taps& taps, std::int64_t spacing, std::int64_t most) {
    // A window this small is most likely in the second-level cache, where streams matter less.
    constexpr std::int64_t kCachedBytes = 512 << 10;
    const bool cached = taps.count <= kCachedBytes / std::max<std::int64_t>(spacing, 1);
    const std::int64_t near = std::is_same_v<Taps, SpacedTaps> ? kFarAhead : kFarAhead / 2;
    std::int64_t rows = most;
    if (!cached && spacing > near) rows = spacing <= 2 * kFarAhead ? 16 : 8;
    if (taps.few_streams && spacing >= kFarAhead / 2) rows = 8;
    // Rows that share a page look to the hardware like one stream that is read out of order.
    const bool share_pages = 4 * kLine <= spacing && spacing <= kFarAhead;
    return {rows, !cached && share_pages ? std::min(rows * spacing, 4 * kFarAhead) : 0};
  }
};

// Folds taps [begin, end) of `length` columns, which start `offset` bytes into each row. Returns
// the buffer that has the results. The last piece of a row may overlap its neighbour and must not
// add a group twice, so each group reads one buffer and writes the other.
template <class In, class D, class Fold, class Taps, class T>
HWY_INLINE T* fold_groups(D d, Fold fold, const Taps& taps, std::int64_t begin, std::int64_t end,
                          std::int64_t offset, std::int64_t length, T* current, T* other) {
  constexpr bool kSpaced = std::is_same_v<Taps, SpacedTaps>;
  constexpr std::int64_t kLargestGroup = kSpaced ? kSumBlock : 32;
  const std::int64_t spacing = end - begin > 1 ? taps.row(begin + 1) - taps.row(begin) : 0;
  const RowGroups groups = RowGroups::of(taps, spacing, kLargestGroup);
  std::int64_t group = begin;
  do {
    std::swap(current, other);
    const std::int64_t count = std::min(groups.rows, end - group);
    const std::byte* rows[kLargestGroup];
    for (std::int64_t t = 0; t < (kSpaced ? 1 : count); ++t) rows[t] = taps.row(group + t) + offset;
    const auto add_group = [&]<class Piece>(Piece piece) RESPOOL_BODY {
      hn::Vec<D> sums[Piece::kVectors];
      for (int i = 0; i < Piece::kVectors; ++i) {
        sums[i] = group == begin ? Fold::identity(d) : hn::LoadU(d, other + piece.at(i));
      }
      const auto add_row = [&](std::int64_t t) RESPOOL_BODY {
        const std::byte* row = kSpaced ? rows[0] + t * spacing : rows[t];
        if (groups.ahead != 0) prefetch_piece<In>(d, piece, row, groups.ahead);
        for (int i = 0; i < Piece::kVectors; ++i) {
          sums[i] = fold.add(sums[i], piece.template load<In>(row, i), taps.weight(group + t));
        }
      };
      std::int64_t t = 0;
      // NEON is bound by its count of instructions, so it unrolls the rows too.
      if constexpr (kIsNeon && kSpaced && Piece::kVectors >= 4 && std::is_same_v<In, T>) {
        for (; t + 4 <= count; t += 4)
          unrolled<4>([&](int next) RESPOOL_BODY { add_row(t + next); });
      }
      HWY_UNROLL(1)
      for (; t < count; ++t) add_row(t);
      for (int i = 0; i < Piece::kVectors; ++i) hn::StoreU(sums[i], d, current + piece.at(i));
    };
    for_each_piece<true, kIsRare<Fold>, kMostVectors>(d, length, add_group);
  } while ((group += groups.rows) < end);
  return current;
}

// How many columns are folded in memory at once.
template <class T>
inline constexpr std::int64_t kChunk = 2048 / sizeof(T);

// A long sum is taken in blocks of kSumBlock terms, whose total is kept in float64. This adds one
// block for each column, and after the last replaces `block` by the totals. Both arrays run on to
// the end of a vector.
HWY_INLINE void add_to_totals(float* block, double* totals, std::int64_t length, bool first,
                              bool last) {
  const Doubles d;
  const hn::Rebind<float, Doubles> narrow;
  for (std::int64_t x = 0; x < length; x += kWidth) {
    const auto sums = hn::LoadU(Floats{}, block + x);
    hn::Vec<Doubles> halves[] = {hn::PromoteLowerTo(d, sums), hn::PromoteUpperTo(d, sums)};
    const Whole<Doubles, 2, false> piece{x};
    auto* row = reinterpret_cast<std::byte*>(totals);
    if (!first)
      unrolled<2>([&](int i)
                      RESPOOL_BODY { halves[i] = hn::Add(piece.load<double>(row, i), halves[i]); });
    piece.store<double>(halves, row);
  }
  for (std::int64_t x = 0; last && x < length; x += kLanes<Doubles>) {
    hn::StoreU(hn::DemoteTo(narrow, hn::LoadU(d, totals + x)), narrow, block + x);
  }
}

// Folds all taps of one chunk into one of the two buffers, and returns it.
template <class In, class D, class Fold, class Taps, class T>
HWY_NOINLINE T* fold_chunk(D d, Fold fold, const Taps taps, std::int64_t offset,
                           std::int64_t length, T (&buffers)[2][kChunk<T>]) {
  const std::int64_t block = Fold::kRounds ? kSumBlock : taps.count;
  [[maybe_unused]] double totals[Fold::kRounds ? kChunk<T> : 1];
  T* result = nullptr;
  std::int64_t begin = 0;
  do {
    result = fold_groups<In>(d, fold, taps, begin, std::min(begin + block, taps.count), offset,
                             length, buffers[0], buffers[1]);
    if constexpr (Fold::kRounds) {
      if (taps.count <= block) break;
      add_to_totals(result, totals, length, begin == 0, begin + block >= taps.count);
    }
  } while ((begin += block) < taps.count);
  return result;
}

template <class Out, bool kScales, class D>
HWY_NOINLINE void store_chunk(D d, const hn::TFromD<D>* chunk, [[maybe_unused]] float scale,
                              std::byte* dst, std::int64_t length) {
  for_each_plain_piece(d, length, [&]<class Piece>(Piece piece) RESPOOL_BODY {
    hn::Vec<D> results[Piece::kVectors];
    for (int i = 0; i < Piece::kVectors; ++i) {
      results[i] = hn::LoadU(d, chunk + piece.at(i));
      if constexpr (kScales) results[i] = hn::Mul(results[i], hn::Set(d, scale));
    }
    piece.template store<Out>(results, dst);
  });
}

// Folds a row of any length over any number of taps, even none.
template <class In, class Out, class D, class Fold, class Taps>
HWY_INLINE void fold_in_memory(D d, Fold fold, const Taps& taps, std::byte* dst,
                               std::int64_t length) {
  using T = hn::TFromD<D>;
  HWY_ALIGN T buffers[2][kChunk<T>];
  for (std::int64_t x = 0; x < length; x += kChunk<T>) {
    const std::int64_t width = std::min(kChunk<T>, length - x);
    const T* chunk = fold_chunk<In>(d, fold, taps, x * sizeof(In), width, buffers);
    store_chunk<Out, Fold::kRounds>(d, chunk, taps.scale, dst + x * sizeof(Out), width);
  }
}

HWY_INLINE FilterTaps filter_taps(const Block& block, const Filter& filter, std::int64_t row) {
  const std::int64_t output = block.rows.range->out_begin + row;
  return {block.src,
          block.rows.src_stride,
          block.rows.range->in_begin,
          filter.sources + output * filter.pitch,
          filter.weights + output * filter.pitch,
          filter.counts[output]};
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
