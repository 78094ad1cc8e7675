// Two columns at stride 2; planes_stride2.hpp has the formula. This is the vertical fold of
// kernels/simd/across.hpp, through a piece that is twice as wide to load as it is to store.
#include "kernels/pool/folds_simd.hpp"
#include "kernels/pool/planes_stride2.hpp"
#include "kernels/simd/across.hpp"
#include "kernels/simd/shorts.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::pool::RESPOOL_TARGET {
namespace {

// Reads twice the columns of a piece of outputs, and folds them in pairs as it stores.
template <class D, class Fold, class Piece>
struct Paired {
  static constexpr int kVectors = 2 * Piece::kVectors;
  Piece outputs;
  float scale;

  template <class T>
  HWY_INLINE hn::Vec<D> load(const std::byte* row, int i) const {
    if constexpr (std::is_same_v<Piece, Partial<D>>) {
      const std::int64_t x = 2 * outputs.x + i * kLanes<D>;
      const std::int64_t count = std::clamp<std::int64_t>(2 * outputs.count - x, 0, kLanes<D>);
      return Partial<D>{count}.template load<T>(row + (count > 0 ? x * sizeof(T) : 0), 0);
    } else {
      const std::byte* start = as_base<kVectors>(row + 2 * outputs.x * sizeof(T));
      return Whole<D, 1>{2 * outputs.offset(i / 2) + i % 2 * kLanes<D>}.template load<T>(start, 0);
    }
  }

  template <class T>
  HWY_INLINE void store(const hn::Vec<D> (&columns)[kVectors], std::byte* row) const {
    hn::Vec<D> results[Piece::kVectors];
    for (int i = 0; i < Piece::kVectors; ++i) {
      const auto both = fold_neighbours<Fold>(D{}, columns[2 * i], columns[2 * i + 1]);
      results[i] = in_order(Fold::finish(both, scale));
    }
    outputs.template store<T>(results, row);
  }
};

// Prefetches in a source row, well ahead of the columns of this piece of outputs.
template <class T, class D, class Piece>
HWY_INLINE void prefetch_pairs(D /*d*/, Piece outputs, const std::byte* row) {
  Lookahead::at(row, 2 * (kFarAhead + outputs.x * sizeof(T)))
      .template fetch<2 * Piece::kVectors * kLanes<D> * sizeof(T)>();
}

// Calls `visit(source rows, output row)` for each output row. Each outer tap has two source rows.
template <int kTaps, class Visit>
HWY_INLINE void for_each_paired_row(const Block& block, const Stride2TwoTaps& params,
                                    const Visit& visit) {
  const Run run = block.rows.range->runs[0];
  const std::int64_t stride = block.rows.src_stride;
  const std::int64_t step = run.outputs > 1 ? params.rows->stride * stride : 0;
  HeldTaps<kTaps> first{.rows = {}, .weights = {}, .scale = params.scale(run, block)};
  for (int t = 0; t < kTaps; ++t) {
    first.rows[t] = block.src + block.outer_taps[t / 2].offset +
                    (run.first + t % 2 * params.rows->dilation) * stride;
  }
  for (std::int64_t p = 0; p < block.planes.count; ++p) {
    for (std::int64_t j = 0; j < run.outputs; ++j) {
      HeldTaps<kTaps> taps = first;
      for (auto& row : taps.rows) row += p * block.planes.src_stride + j * step;
      visit(taps, block.dst + p * block.planes.dst_stride + j * block.rows.dst_stride);
    }
  }
}

template <class Fold, class T, int kTaps, class D>
HWY_NOINLINE void pool_pairs(D d, const Block& given, const Stride2TwoTaps& params) {
  const Block block = given;
  const float scale = params.mean ? 0.5F : 1;
  const bool prefetches = std::is_same_v<T, float> && params.streams_src;
  for_each_paired_row<kTaps>(block, params, [&](const auto& taps, std::byte* dst) RESPOOL_BODY {
    for_each_piece<true, kIsRare<Fold>>(
        d, block.columns.count, [&]<class Piece>(Piece piece) RESPOOL_BODY {
          for (int t = 0; prefetches && t < kTaps; ++t) prefetch_pairs<T>(d, piece, taps.row(t));
          fold_in_registers<T, T>(d, Fold{}, taps, Paired<D, Fold, Piece>{piece, scale}, dst);
        });
  });
}

// Each 16-bit lane is loaded with a pair of bytes, and then holds their sum.
template <class T, class D>
HWY_NOINLINE void sum_byte_pairs(D d, const Block& given, const Stride2TwoTaps& params) {
  const Block block = given;
  for_each_paired_row<2>(block, params, [&](const auto& taps, std::byte* dst) RESPOOL_BODY {
    for_each_plain_piece(d, block.columns.count, [&]<class Piece>(Piece piece) RESPOOL_BODY {
      const auto pair_sums = [&](int t, int i) RESPOOL_BODY {
        const auto pairs = piece.template load<std::int16_t>(taps.row(t), i);
        return sums_of_neighbours<T>(hn::BitCast(hn::Repartition<std::uint8_t, D>{}, pairs));
      };
      hn::Vec<D> sums[Piece::kVectors];
      unrolled<Piece::kVectors>(
          [&](int i) RESPOOL_BODY { sums[i] = hn::Add(pair_sums(0, i), pair_sums(1, i)); });
      piece.template store<std::int16_t>(sums, dst);
    });
  });
}

// Each 32-bit lane is loaded with a pair of 16-bit integers. The sum of four is exact in float32,
// and so is its quarter, which the store rounds.
template <class T>
HWY_NOINLINE void average_short_pairs(const Block& given, const Stride2TwoTaps& params) {
  const Floats d;
  const Block block = given;
  // The instruction that adds pairs takes signed lanes, so unsigned ones count from mid-range.
  constexpr std::int16_t kFlip = std::is_signed_v<T> ? 0 : INT16_MIN;
  for_each_paired_row<2>(block, params, [&](const auto& taps, std::byte* dst) RESPOOL_BODY {
    for_each_piece(d, block.columns.count, [&]<class Piece>(Piece piece) RESPOOL_BODY {
      const auto pair_sums = [&](int t, int i) RESPOOL_BODY {
        const auto pairs = hn::BitCast(Shorts{}, piece.template load<float>(taps.row(t), i));
        return hn::WidenMulPairwiseAdd(hn::RebindToSigned<Floats>{},
                                       hn::Xor(pairs, hn::Set(Shorts{}, kFlip)),
                                       hn::Set(Shorts{}, 1));
      };
      hn::Vec<Floats> means[Piece::kVectors];
      unrolled<Piece::kVectors>([&](int i) RESPOOL_BODY {
        const auto sums = hn::ConvertTo(d, hn::Add(pair_sums(0, i), pair_sums(1, i)));
        means[i] = hn::MulAdd(sums, hn::Set(d, 0.25F), hn::Set(d, -kFlip));
      });
      piece.template store<T>(means, dst);
    });
  });
}

// 2x2 maxima with their positions, for a plane stored in row-major order. The four taps challenge
// each other in that order, with positions that count from their window's corner.
[[maybe_unused]] void find_best_of_four(const Block& given, const Stride2TwoTaps& params) {
  const Floats d;
  const hn::RebindToSigned<Floats> ints;
  const Block block = given;
  const Run run = block.rows.range->runs[0];
  const std::int64_t stride = run.outputs > 1 ? params.rows->stride : 0;
  const std::int64_t dilation = params.rows->dilation;
  const std::int64_t first_position = block.rows.range->in_begin * block.rows.index_step +
                                      block.columns.range->in_begin * block.columns.index_step;
  const std::int64_t positions = params.dst_positions;
  const bool prefetches = params.streams_src;
  const auto all = [&](std::int64_t value)
                       RESPOOL_BODY { return hn::Set(ints, static_cast<std::int32_t>(value)); };
  const auto right = all(block.columns.index_step);
  const auto down = all(dilation * block.rows.index_step);
  const auto lanes = hn::Mul(hn::Iota(ints, 0), hn::Add(right, right));
  for (std::int64_t j = 0; j < run.outputs; ++j) {
    const std::int64_t row = run.first + j * stride;
    const std::byte* upper = block.src + row * block.rows.src_stride;
    const std::byte* lower = upper + dilation * block.rows.src_stride;
    std::byte* dst = block.dst + j * block.rows.dst_stride;
    for_each_piece(d, block.columns.count, [&]<class Piece>(Piece piece) RESPOOL_BODY {
      if (prefetches) {
        prefetch_pairs<float>(d, piece, upper);
        prefetch_pairs<float>(d, piece, lower);
      }
      const Paired<Floats, Max<true>, Piece> paired{piece, 1};
      hn::Vec<Floats> best[Piece::kVectors];
      hn::Vec<Floats> where[Piece::kVectors];
      for (int i = 0; i < Piece::kVectors; ++i) {
        const auto tap = [&]<bool kOdd>(const std::byte* from,
                                        std::bool_constant<kOdd>) RESPOOL_BODY {
          return every_other<kOdd>(d, paired.template load<float>(from, 2 * i),
                                   paired.template load<float>(from, 2 * i + 1));
        };
        best[i] = tap(upper, std::false_type{});
        where[i] = hn::Zero(d);
        challenge(best[i], where[i], tap(upper, std::true_type{}), hn::BitCast(d, right));
        challenge(best[i], where[i], tap(lower, std::false_type{}), hn::BitCast(d, down));
        challenge(best[i], where[i], tap(lower, std::true_type{}),
                  hn::BitCast(d, hn::Add(down, right)));
        const auto corner = all(first_position + row * block.rows.index_step +
                                2 * piece.at(i) * block.columns.index_step);
        best[i] = in_order(best[i]);
        where[i] =
            hn::BitCast(d, hn::Add(hn::BitCast(ints, in_order(where[i])), hn::Add(corner, lanes)));
      }
      piece.template store<float>(best, dst);
      piece.template store<float>(where, dst + positions);
    });
  }
}

template <class Fold, class In, class Out>
void two_taps(const Block& block, const Stride2TwoTaps& params) {
  with_fitting_vector(LanesFor<Out>{}, block.columns.count, [&](auto d) RESPOOL_BODY {
    if constexpr (std::is_same_v<Fold, ExactSum>) {
      sum_byte_pairs<In>(d, block, params);
    } else if (block.outer_taps.size() == 1) {
      pool_pairs<Fold, In, 2>(d, block, params);
    } else if constexpr (std::is_same_v<In, float>) {
      pool_pairs<Fold, In, 4>(d, block, params);
    }
  });
}

}  // namespace

Kernel<Stride2TwoTaps> find(const Stride2TwoTaps& params) {
  return find_pooling(params, [&]<class Fold, class In, class Out>() {
    if constexpr (std::is_same_v<In, float>) {
      if (params.dst_positions != 0) return Kernel<Stride2TwoTaps>{find_best_of_four};
    }
    if constexpr (kIs16BitInteger<In> && kAdds<Fold>) {
      return Kernel<Stride2TwoTaps>{average_short_pairs<In>};
    } else {
      return Kernel<Stride2TwoTaps>{two_taps<Fold, In, Out>};
    }
  });
}

}  // namespace respool::pool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
