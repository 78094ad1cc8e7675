// Interpolation across rows in fixed point.
#include "kernels/vector/prefetch.hpp"
#include "kernels/vector/shorts.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

// `In` and `Out` are int16, or uint8 for samples of either sign.
template <class In, class Out, int kTaps,
          Products kProducts = sizeof(In) == 2 ? usual_products(kTaps) : Products::rounded>
void round_products(const Block& block, const WeighBytes& params) {
  const Loop rows = block.rows;
  const std::byte* src = block.src;
  std::byte* dst = block.dst;
  const std::int64_t first_input = rows.range->in_begin;
  const std::int64_t pitch = params.filter->pitch;
  const std::int32_t* first_sources = params.filter->sources + rows.range->out_begin * pitch;
  const std::int16_t* first_weights = params.filter->fixed.weights + rows.range->out_begin * pitch;
  const int src_middle = middle_of(params.src_type);
  const int dst_middle = middle_of(params.dst_type);
  const bool prefetches = params.streams_dst;
  with_short_pieces<kMostVectors / 2>(
      block.columns.count, [&]<class D>(D d, const auto& pieces) RESPOOL_BODY {
        for (std::int64_t j = 0; j < rows.count; ++j) {
          const std::byte* from[kTaps];
          hn::Vec<D> weights[kTaps];
          unrolled<kTaps>([&](int t) RESPOOL_BODY {
            from[t] = src + (first_sources[j * pitch + t] - first_input) * rows.src_stride;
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
                sum = add_product<kProducts>(t, sum, x, weights[t]);
              });
              sums[i] = sizeof(Out) == 1 ? whole_levels(sum) : sum;
            });
            store_shorts<Out>(piece, sums, dst_middle, to);
            if (sizeof(Out) == 1 && HWY_UNLIKELY(prefetches))
              prefetch(to, piece.at(0) + 2 * kFarAhead);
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
};

HWY_INLINE SummedRows pair_up(const Block& block, const Filter& filter, std::int64_t upper,
                              std::int64_t lower) {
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
          {pairs[0] - shared, shared, pairs[1] - shared}};
}

// Weights of two parts, high and low, have a sum for each.
template <class In, class Out, int kParts = 1>
void sum_products(const Block& given, const WeighBytes& params) {
  const Block block = given;
  const Filter filter = *params.filter;
  const std::int64_t stride = block.rows.src_stride;
  const int shift = sum_shift(filter.fixed, params.src_type);
  const std::int32_t start = sum_start(filter.fixed, params.src_type);
  const std::int16_t* const parts[] = {filter.fixed.weights, filter.fixed.low_weights};
  const int dst_middle = middle_of(params.dst_type);
  // While two output rows are folded, the source rows that the next two add are fetched.
  const std::int64_t coming =
      sizeof(In) == 1 && params.streams_src
          ? 2 * std::min<std::int64_t>(static_cast<std::int64_t>(filter.step + 0.9),
                                       filter.most_taps)
          : 0;
  constexpr bool kHasFraction = kParts == 1 || sizeof(In) == 2;
  constexpr int kMost = kParts == 1 ? kMostVectors / 2 : kRegisters / 16;
  with_short_pieces<kMost>(block.columns.count, [&]<class D>(D d, const auto& pieces) RESPOOL_BODY {
    const hn::Repartition<std::int32_t, D> ints;
    for (std::int64_t j = 0; j < block.rows.count; j += 2) {
      const std::int64_t next = std::min(j + 1, block.rows.count - 1);
      const SummedRows rows = pair_up(block, filter, j, next);
      pieces([&]<class Piece>(Piece piece) RESPOOL_BODY {
        constexpr int kVectors = Piece::kVectors;
        // Each part of each output row has a line of sums.
        hn::Vec<decltype(ints)> sums[2 * kParts][2 * kVectors];
        unrolled<2 * kParts>([&](int line) RESPOOL_BODY {
          unrolled<2 * kVectors>([&](int i) RESPOOL_BODY {
            sums[line][i] = hn::Set(ints, line % kParts == 0 ? start : 0);
          });
        });
        std::int64_t entries[] = {rows.entries[0], rows.entries[1]};
        Lookahead next_rows = Lookahead::at(block.src, rows.lower_last + stride + piece.at(0));
        if (kMayPrefetch && piece.at(0) % kLine < kVectors * kLanes<D>) {
          HWY_UNROLL(1)
          for (std::int64_t i = 0; i < coming; ++i) next_rows.advance<1, Needed::later>(stride);
        }
        std::int64_t row = rows.upper;
        const auto add_rows = [&]<int kFirst, int kCount>(std::int64_t pairs,
                                                          std::int64_t last) RESPOOL_BODY {
          HWY_UNROLL(1)
          for (; pairs > 0; --pairs) {
            const std::int64_t second = row == last ? row : row + stride;
            hn::Vec<D> both[kCount * kParts];
            unrolled<kCount * kParts>([&](int line) RESPOOL_BODY {
              both[line] =
                  load_weight_pair(d, parts[line % kParts] + entries[kFirst + line / kParts]);
            });
            unrolled<kCount>([&](int r) RESPOOL_BODY { entries[kFirst + r] += 2; });
            unrolled<kVectors>([&](int i) RESPOOL_BODY {
              const auto a = load_shorts<In>(piece, block.src + row, i);
              const auto b = load_shorts<In>(piece, block.src + second, i);
              unrolled<kCount * kParts>([&](int line) RESPOOL_BODY {
                auto& own = sums[kFirst * kParts + line];
                add_weighted(own[2 * i], own[2 * i + 1], a, b, both[line]);
              });
            });
            row += 2 * stride;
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
              sum = hn::Add(
                  sum, shift_down(sums[r * kParts + 1][i], hn::Set(ints, filter.fixed.low_bits)));
            }
            return shift_down(sum, hn::Set(ints, shift));
          };
          hn::Vec<D> values[kVectors];
          unrolled<kVectors>([&](int i) RESPOOL_BODY {
            values[i] = pack_blocks(d, total(2 * i), total(2 * i + 1));
            if constexpr (sizeof(Out) == 1 && kHasFraction) values[i] = whole_levels(values[i]);
          });
          store_shorts<Out>(piece, values, dst_middle,
                            block.dst + (r == 0 ? j : next) * block.rows.dst_stride);
        });
      });
    }
  });
}

template <class Out>
Kernel<WeighBytes> find_for_output(const WeighBytes& params) {
  if (params.filter->fixed.sums) {
    if (params.src_type == DataType::int16) return sum_products<std::int16_t, Out>;
    return ByteTypes::find(params.src_type, []<class In>() { return sum_products<In, Out>; });
  }
  const auto for_input = [&]<class In>(In /*zero*/) {
    static_assert(kMostRoundedProducts == 4);
    if (params.filter->most_taps == 2) return round_products<In, Out, 2>;
    return params.filter->most_taps == 3 ? round_products<In, Out, 3> : round_products<In, Out, 4>;
  };
  return params.src_type == DataType::int16 ? for_input(std::int16_t{}) : for_input(std::uint8_t{});
}

}  // namespace

Kernel<WeighBytes> find(const WeighBytes& params) {
  const FixedPoint& fixed = params.filter->fixed;
  if (fixed.rounding == Rounding::whole) return sum_products<std::uint8_t, std::uint8_t, 2>;
  if (fixed.low_weights != nullptr) return sum_products<std::int16_t, std::uint8_t, 2>;
  if (fixed.rounding == Rounding::truncated && !fixed.sums) {
    return round_products<std::int16_t, std::uint8_t, 2, Products::truncated>;
  }
  return params.dst_type == DataType::int16 ? find_for_output<std::int16_t>(params)
                                            : find_for_output<std::uint8_t>(params);
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
