// Rounded products stay in 16-bit lanes, and make one output row at a time. Exact sums take the
// source rows in pairs, since one instruction adds two products, and make two output rows at a time
// so that the sources which those share are loaded once.
#include "kernels/filter/vertical_bytes.hpp"

#include "kernels/filter/fixed_point_simd.hpp"
#include "kernels/simd/prefetch.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::filter::RESPOOL_TARGET {
namespace {

// `In` and `Out` are int16, or uint8 for samples of either sign. A filter of three taps takes the
// loop for four, and reads its last source again with the zero that follows its weights.
template <class In, class Out, int kTaps,
          Products kProducts = sizeof(In) == 2 ? usual_products(kTaps) : Products::rounded>
void round_products(const Block& block, const VerticalBytes& params) {
  const Loop rows = block.rows;
  const std::byte* src = block.src;
  std::byte* dst = block.dst;
  const std::int64_t first_input = rows.range->in_begin;
  const std::int64_t pitch = params.filter->pitch;
  const std::int32_t* first_sources = params.filter->sources + rows.range->out_begin * pitch;
  const std::int16_t* first_weights = params.filter->fixed.weights + rows.range->out_begin * pitch;
  const std::int64_t last_tap = params.filter->most_taps - 1;
  const int src_middle = middle_of(params.src_type);
  const int dst_middle = middle_of(params.dst_type);
  const std::int64_t ahead =
      params.streams_dst ? rows_ahead(2 * kFarAhead, block.columns.count, rows.dst_stride) : 0;
  with_short_pieces<kMostVectors / 2>(
      block.columns.count, [&]<class D>(D d, const auto& pieces) RESPOOL_BODY {
        for (std::int64_t j = 0; j < rows.count; ++j) {
          const std::byte* from[kTaps];
          hn::Vec<D> weights[kTaps];
          unrolled<kTaps>([&](int t) RESPOOL_BODY {
            from[t] = src + (first_sources[j * pitch + (t < 3 ? t : last_tap)] - first_input) *
                                rows.src_stride;
            weights[t] = hn::Set(d, first_weights[j * pitch + t]);
          });
          std::byte* to = dst + j * rows.dst_stride;
          pieces([&]<class Piece>(Piece piece) RESPOOL_BODY {
            hn::Vec<D> sums[Piece::kVectors];
            unrolled<Piece::kVectors>([&](int i) RESPOOL_BODY {
              auto sum = hn::Zero(d);
              unrolled<kTaps>([&](int t) RESPOOL_BODY {
                auto x = load_shorts<In>(piece, from[t], i);
                if constexpr (sizeof(In) == 1) x = for_product(x, src_middle);
                sum = add_tap<kProducts>(t, sum, x, weights[t]);
              });
              sums[i] = sizeof(Out) == 1 ? whole_levels(sum) : sum;
            });
            store_shorts<Out>(piece, sums, dst_middle, to);
            if (sizeof(Out) == 1 && HWY_UNLIKELY(ahead != 0)) prefetch(to, piece.at(0) + ahead);
          });
        }
      });
}

// Two output rows, whose sources are taken two at a time.
struct SummedRows {
  // Offsets of sources: the upper one's first, and the lower one's first that is not shared.
  std::int64_t upper;
  std::int64_t lower;
  // The last source of each, which stands in for the one beyond it.
  std::int64_t upper_last;
  std::int64_t lower_last;
  // Where the weights of each start in the filter.
  std::int64_t entries[2];
  // The pairs that only the upper one weighs, that both do, and that only the lower one does.
  std::int64_t counts[3];
  // What each sum starts from, and how far it is shifted down at the end.
  std::int32_t start;
  int shift;
};

HWY_INLINE SummedRows pair_up(const Block& block, const VerticalBytes& params, std::int64_t upper,
                              std::int64_t lower) {
  const Filter& filter = *params.filter;
  const Range& range = *block.rows.range;
  const auto row = [&](std::int64_t source)
                       RESPOOL_BODY { return (source - range.in_begin) * block.rows.src_stride; };
  const std::int64_t outputs[] = {range.out_begin + upper, range.out_begin + lower};
  const std::int64_t first[] = {filter.sources[outputs[0] * filter.pitch],
                                filter.sources[outputs[1] * filter.pitch]};
  const std::int64_t last[] = {first[0] + filter.counts[outputs[0]] - 1,
                               first[1] + filter.counts[outputs[1]] - 1};
  const bool shares = first[0] <= first[1] && first[1] <= last[0] && last[0] <= last[1];
  // To share pairs, the lower row may start one source early, with a weight of zero.
  const std::int64_t start = first[1] - (shares ? (first[1] - first[0]) & 1 : 0);
  const std::int64_t pairs[] = {(last[0] - first[0]) / 2 + 1, (last[1] - start) / 2 + 1};
  const std::int64_t shared = shares ? pairs[0] - (start - first[0]) / 2 : 0;
  return {row(first[0]),
          row(start + 2 * shared),
          row(shares ? last[1] : last[0]),
          row(last[1]),
          {outputs[0] * filter.pitch, outputs[1] * filter.pitch + (start - first[1])},
          {pairs[0] - shared, shared, pairs[1] - shared},
          sum_start(filter.fixed, params.src_type),
          sum_shift(filter.fixed, params.src_type)};
}

// Calls `use(i, pairs)` for each four samples in each block of two rows' bytes, with a sample of
// either row in each pair of lanes. Interleaving before widening saves a quarter of the shuffles.
template <class Use>
HWY_INLINE void for_each_quarter(hn::Vec<Bytes> a, hn::Vec<Bytes> b, const Use& use) {
  const auto half = [](int i, auto x, auto y) RESPOOL_BODY {
    return i == 0 ? hn::InterleaveLower(Bytes{}, x, y) : hn::InterleaveUpper(Bytes{}, x, y);
  };
  unrolled<4>([&](int i) RESPOOL_BODY {
    use(i, hn::BitCast(Shorts{}, half(i % 2, half(i / 2, a, b), hn::Zero(Bytes{}))));
  });
}

// Takes the blocks of the two vectors in turn, which puts the sums of those quarters in order.
template <class V>
HWY_INLINE void interleave_blocks(V& low, V& high) {
  const hn::Repartition<std::uint64_t, hn::DFromV<V>> d;
  const auto a = hn::BitCast(d, low);
  const auto b = hn::BitCast(d, high);
  if constexpr (kLanes<decltype(d)> == 8) {
    static constexpr std::uint64_t kPlaces[] = {0, 1, 8,  9,  2, 3, 10, 11,
                                                4, 5, 12, 13, 6, 7, 14, 15};
    low = hn::BitCast(Shorts{}, hn::TwoTablesLookupLanes(d, a, b, hn::SetTableIndices(d, kPlaces)));
    high = hn::BitCast(Shorts{},
                       hn::TwoTablesLookupLanes(d, a, b, hn::SetTableIndices(d, kPlaces + 8)));
  } else if constexpr (kLanes<decltype(d)> == 4) {
    low = hn::BitCast(Shorts{}, hn::ConcatLowerLower(d, b, a));
    high = hn::BitCast(Shorts{}, hn::ConcatUpperUpper(d, b, a));
  }
}

// Makes one piece of both rows. Weights of two parts, high and low, have a sum for each.
template <class In, int kParts, class Piece>
HWY_INLINE void sum_piece(const Block& block, const VerticalBytes& params, const SummedRows& rows,
                          Piece piece, std::byte* const (&dst)[2], NextRows& next,
                          std::int64_t pace) {
  constexpr int kVectors = Piece::kVectors;
  constexpr bool kByQuarters =
      std::is_same_v<In, std::uint8_t> && kVectors > 1 && kTarget.adds_pairs;
  const hn::Repartition<std::int32_t, Shorts> ints;
  const FixedPoint& fixed = params.filter->fixed;
  const std::int16_t* const parts[] = {fixed.weights, fixed.low_weights};
  const std::int64_t stride = block.rows.src_stride;
  // Each part of each output row has a line of sums.
  hn::Vec<decltype(ints)> sums[2 * kParts][2 * kVectors];
  unrolled<2 * kParts>([&](int line) RESPOOL_BODY {
    const auto start = hn::Set(ints, line % kParts == 0 ? rows.start : 0);
    unrolled<2 * kVectors>([&](int i) RESPOOL_BODY { sums[line][i] = start; });
  });
  std::int64_t entries[] = {rows.entries[0], rows.entries[1]};
  std::int64_t row = rows.upper;
  // Adds pairs of source rows to `kCount` of the outputs, from output `kFirst`.
  const auto add_rows = [&]<int kFirst, int kCount>(std::int64_t pairs,
                                                    std::int64_t last) RESPOOL_BODY {
    HWY_UNROLL(1)
    for (; pairs > 0; --pairs, row += 2 * stride) {
      const std::int64_t second = row == last ? row : row + stride;
      if constexpr (sizeof(In) == 1 && kMayPrefetch) next.advance(kVectors * pace);
      hn::Vec<Shorts> both[kCount * kParts];
      unrolled<kCount * kParts>([&](int line) RESPOOL_BODY {
        both[line] =
            load_weight_pair(Shorts{}, parts[line % kParts] + entries[kFirst + line / kParts]);
      });
      unrolled<kCount>([&](int r) RESPOOL_BODY { entries[kFirst + r] += 2; });
      if constexpr (kByQuarters) {
        unrolled<kVectors / 2>([&](int i) RESPOOL_BODY {
          const auto load = [&](std::int64_t from) RESPOOL_BODY {
            return hn::LoadU(Bytes{},
                             piece.template start<In>(block.src + from) + piece.offset(2 * i));
          };
          for_each_quarter(load(row), load(second), [&](int quarter, auto samples) RESPOOL_BODY {
            unrolled<kCount * kParts>([&](int line) RESPOOL_BODY {
              auto& own = sums[kFirst * kParts + line][4 * i + quarter];
              own = add_pairs(own, samples, both[line]);
            });
          });
        });
      } else {
        unrolled<kVectors>([&](int i) RESPOOL_BODY {
          const auto a = load_shorts<In>(piece, block.src + row, i);
          const auto b = load_shorts<In>(piece, block.src + second, i);
          unrolled<kCount * kParts>([&](int line) RESPOOL_BODY {
            auto& own = sums[kFirst * kParts + line];
            add_weighted(own[2 * i], own[2 * i + 1], a, b, both[line]);
          });
        });
      }
    }
  };
  add_rows.template operator()<0, 1>(rows.counts[0], rows.upper_last);
  add_rows.template operator()<0, 2>(rows.counts[1], rows.upper_last);
  row = rows.lower;
  add_rows.template operator()<1, 1>(rows.counts[2], rows.lower_last);
  unrolled<2>([&](int r) RESPOOL_BODY {
    const auto total = [&](int i) RESPOOL_BODY {
      auto sum = sums[r * kParts][i];
      if constexpr (kParts == 2) {
        sum = hn::Add(sum, shift_down(sums[r * kParts + 1][i], hn::Set(ints, fixed.low_bits)));
      }
      return shift_down(sum, hn::Set(ints, rows.shift));
    };
    hn::Vec<Shorts> values[kVectors];
    unrolled<kVectors>([&](int i) RESPOOL_BODY {
      values[i] = pack_blocks(Shorts{}, total(2 * i), total(2 * i + 1));
    });
    unrolled<kByQuarters ? kVectors / 2 : 0>(
        [&](int i) RESPOOL_BODY { interleave_blocks(values[2 * i], values[2 * i + 1]); });
    // Weights of two parts are only for a fold that ends in samples.
    if (kParts == 1 && params.dst_type == DataType::int16)
      return store_shorts<std::int16_t>(piece, values, 0, dst[r]);
    unrolled<kVectors>([&](int i) RESPOOL_BODY { values[i] = whole_levels(values[i]); });
    store_shorts<std::uint8_t>(piece, values, middle_of(params.dst_type), dst[r]);
  });
}

template <class In, int kParts>
void sum_products(const Block& given, const VerticalBytes& given_params) {
  constexpr std::int64_t kStep = kLanes<Shorts>;
  // Long filters are rare on int8, so it takes one vector at a time for the sake of less code.
  constexpr int kMost = std::is_same_v<In, std::int8_t> ? 1
                        : kParts == 1                   ? kRegisters / 8
                                                        : kRegisters / 16;
  // Copies, since a store through std::byte could alias the originals.
  const Block block = given;
  const Filter filter = *given_params.filter;
  VerticalBytes params = given_params;
  params.filter = &filter;
  const std::int64_t length = block.columns.count;
  // While two output rows are folded, the source rows that the next two add are prefetched.
  const auto step =
      std::min<std::int64_t>(static_cast<std::int64_t>(filter.step + 0.9), filter.most_taps);
  const std::int64_t coming = params.streams_src ? 2 * step : 0;
  const std::int64_t pace = NextRows::pace(coming, 2 * kStep, step + filter.most_taps + 1);
  // A very long filter takes its rows in bands, so that those which outputs share stay in cache.
  constexpr std::int64_t kCachedSamples = 512 * 1024;
  const std::int64_t band = round_up(kCachedSamples / filter.most_taps + 1, 8 * kStep);
  for (std::int64_t begin = 0; begin < length; begin += band) {
    const std::int64_t end = std::min(begin + band, length);
    for (std::int64_t j = 0; j < block.rows.count; j += 2) {
      const std::int64_t lower = std::min(j + 1, block.rows.count - 1);
      const SummedRows rows = pair_up(block, params, j, lower);
      std::byte* const dst[] = {block.dst + j * block.rows.dst_stride,
                                block.dst + lower * block.rows.dst_stride};
      NextRows next(Lookahead::at(block.src, rows.lower_last + block.rows.src_stride + begin),
                    block.rows.src_stride, coming, end - begin);
      const auto sum = [&]<class Piece>(Piece piece) RESPOOL_BODY {
        sum_piece<In, kParts>(block, params, rows, piece, dst, next, pace);
      };
      if (length < kStep) {
        sum(Partial<Shorts>{length});
        continue;
      }
      std::int64_t x = begin;
      if constexpr (kMost > 1) {
        for (; x + kMost * kStep <= end; x += kMost * kStep) sum(Whole<Shorts, kMost, false>{x});
      }
      if constexpr (kMost > 2 && !kIsNeon) {
        for (; x + kStep < end && length >= 2 * kStep; x += 2 * kStep)
          sum(Whole<Shorts, 2, false>{std::min(x, length - 2 * kStep)});
      }
      for (; x < end; x += kStep) sum(Whole<Shorts, 1>{std::min(x, length - kStep)});
    }
  }
}

template <class T>
using AnySign = std::conditional_t<sizeof(T) == 1, std::uint8_t, T>;

}  // namespace

Kernel<VerticalBytes> find(const VerticalBytes& params) {
  return find_typed<VerticalBytes>(params, [&]<class In, class Out>() {
    const FixedPoint& fixed = params.filter->fixed;
    if (fixed.low_weights != nullptr) return sum_products<AnySign<In>, 2>;
    if (fixed.sums) return sum_products<In, 1>;
#if HWY_TARGET == HWY_AVX3_DL
    // Its new instructions serve only the sums.
    return avx512::find(params);
#else
    static_assert(kMostRoundedProducts == 4);
    if (fixed.rounding == Rounding::truncated) return round_products<std::int16_t, std::uint8_t, 2, Products::truncated>;
    return params.filter->most_taps == 2 ? round_products<AnySign<In>, AnySign<Out>, 2>
                                         : round_products<AnySign<In>, AnySign<Out>, 4>;
#endif
  });
}

}  // namespace respool::filter::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
