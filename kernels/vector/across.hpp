// Shape::across: each output row is a fold of whole source rows.
#pragma once

#include "kernels/vector/ops.hpp"
#include "kernels/vector/pieces.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {

// The source rows of one output of a filter.
struct FilterTaps {
  const std::byte* src;
  std::ptrdiff_t stride;
  std::int64_t first_input;
  const std::int32_t* sources;
  const float* weights;
  std::int64_t count;
  static constexpr float scale = 1;

  [[nodiscard]] HWY_INLINE const std::byte* row(std::int64_t t) const {
    return src + (sources[t] - first_input) * stride;
  }
  [[nodiscard]] HWY_INLINE float weight(std::int64_t t) const { return weights[t]; }
};

// The source rows of one window.
struct WindowTaps {
  const std::byte* first;
  std::ptrdiff_t spacing;
  std::int64_t count;
  float scale;

  [[nodiscard]] HWY_INLINE const std::byte* row(std::int64_t t) const {
    return first + t * spacing;
  }
  [[nodiscard]] static HWY_INLINE float weight(std::int64_t /*t*/) { return 1; }
};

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

template <class In, class Fold, class Taps, class Piece, class V, int kVectors>
HWY_INLINE void add_taps(Fold fold, const Taps& taps, std::int64_t begin, std::int64_t end,
                         Piece piece, V (&sums)[kVectors]) {
  for (std::int64_t t = begin; t < end; ++t) {
    const std::byte* row = taps.row(t);
    const float weight = taps.weight(t);
    for (int i = 0; i < kVectors; ++i) {
      sums[i] = fold.add(sums[i], piece.template load<In>(row, i), weight);
    }
  }
}

// For a row of at least one vector, and at least one tap.
template <class In, class Out, class D, class Fold, class Taps>
HWY_INLINE void fold_in_registers(D d, Fold fold, const Taps& taps, std::byte* dst,
                                  std::int64_t length) {
  for_each_whole(d, length, [&]<class Piece>(Piece piece) RESPOOL_BODY {
    hn::Vec<D> sums[Piece::kVectors];
    for (int i = 0; i < Piece::kVectors; ++i) {
      sums[i] = fold.start(piece.template load<In>(taps.row(0), i), taps.weight(0));
    }
    add_taps<In>(fold, taps, 1, taps.count, piece, sums);
    for (auto& sum : sums) sum = Fold::finish(sum, taps.scale);
    piece.template store<Out>(sums, dst);
  });
}

// Folds taps [begin, end) into one of the two buffers and returns it. A few rows at a time are
// read from end to end, which a prefetcher can follow. Pieces overlap, hence two buffers.
template <class In, class D, class Fold, class Taps, class T>
HWY_INLINE T* fold_groups(D d, Fold fold, const Taps& taps, std::int64_t begin, std::int64_t end,
                          std::int64_t offset, std::int64_t length, T* current, T* other) {
  constexpr std::int64_t kGroup = 8;
  std::int64_t group = begin;
  do {
    std::swap(current, other);
    for_each_piece(d, length, [&]<class Piece>(Piece piece) RESPOOL_BODY {
      hn::Vec<D> sums[Piece::kVectors];
      for (int i = 0; i < Piece::kVectors; ++i) {
        sums[i] =
            group == begin ? Fold::identity(d) : hn::LoadU(d, other + piece.x + i * kLanes<D>);
      }
      for (std::int64_t t = group; t < std::min(group + kGroup, end); ++t) {
        for (int i = 0; i < Piece::kVectors; ++i) {
          sums[i] =
              fold.add(sums[i], piece.template load<In>(taps.row(t) + offset, i), taps.weight(t));
        }
      }
      for (int i = 0; i < Piece::kVectors; ++i)
        hn::StoreU(sums[i], d, current + piece.x + i * kLanes<D>);
    });
  } while ((group += kGroup) < end);
  return current;
}

// For any row and any number of taps.
template <class In, class Out, class D, class Fold, class Taps>
HWY_NOINLINE void fold_in_memory(D d, Fold fold, const Taps taps, std::byte* dst,
                                 std::int64_t length) {
  using T = hn::TFromD<D>;
  constexpr std::int64_t kChunk = 2048 / sizeof(T);
  HWY_ALIGN T buffers[2][kChunk];
  for (std::int64_t x = 0; x < length; x += kChunk) {
    const std::int64_t width = std::min(kChunk, length - x);
    const auto fold_range = [&](std::int64_t begin, std::int64_t end) RESPOOL_BODY {
      return fold_groups<In>(d, fold, taps, begin, end, x * sizeof(In), width, buffers[0],
                             buffers[1]);
    };
    const std::int64_t block = Fold::kAdds ? kSumBlock : taps.count;
    [[maybe_unused]] double totals[Fold::kAdds ? kChunk : 1];
    T* result = nullptr;
    std::int64_t begin = 0;
    do {
      result = fold_range(begin, std::min(begin + block, taps.count));
      if constexpr (Fold::kAdds) {
        if (taps.count <= block) break;
        for (std::int64_t i = 0; i < width; ++i) {
          totals[i] = (begin == 0 ? 0 : totals[i]) + result[i];
          result[i] = static_cast<T>(totals[i]);
        }
      }
    } while ((begin += block) < taps.count);
    for_each_piece(d, width, [&]<class Piece>(Piece piece) RESPOOL_BODY {
      hn::Vec<D> sums[Piece::kVectors];
      for (int i = 0; i < Piece::kVectors; ++i) {
        sums[i] = Fold::finish(hn::LoadU(d, result + piece.x + i * kLanes<D>), taps.scale);
      }
      piece.template store<Out>(sums, dst + x * sizeof(Out));
    });
  }
}

template <class In, class Out, class D, class Fold, class Taps>
HWY_INLINE void fold_row(D d, Fold fold, const Taps& taps, std::byte* dst, std::int64_t length) {
  constexpr std::int64_t kMostStreams = 32;
  if (length < kLanes<D> || taps.count == 0 || taps.count > kMostStreams) {
    fold_in_memory<In, Out>(d, fold, taps, dst, length);
  } else if (taps.count == 2) {
    fold_in_registers<In, Out>(d, fold, hold<2>(taps), dst, length);
  } else if (taps.count == 3) {
    fold_in_registers<In, Out>(d, fold, hold<3>(taps), dst, length);
  } else if (std::is_same_v<Fold, Weigh> && taps.count == 4) {
    fold_in_registers<In, Out>(d, fold, hold<4>(taps), dst, length);
  } else {
    fold_in_registers<In, Out>(d, fold, taps, dst, length);
  }
}

HWY_INLINE FilterTaps filter_taps(const Block& block, const Filter& filter, std::int64_t row) {
  const std::int64_t output = block.first_output + row;
  return {block.src,
          block.rows.src_stride,
          block.first_input,
          filter.sources + output * filter.pitch,
          filter.weights + output * filter.pitch,
          filter.counts[output]};
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
