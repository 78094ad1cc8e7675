// Each output row is covered by pieces, and each piece adds up its taps in registers. A short
// filter also keeps its source rows and weights in registers. A long one makes two output rows at
// once where it can, since they share most of their sources.
#include "kernels/filter/vertical.hpp"

#include "kernels/simd/across.hpp"
#include "kernels/simd/wide.hpp"
#include "kernels/simd/widener.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::filter::RESPOOL_TARGET {
namespace {

// Two output rows of a long filter, whose sources are adjacent and overlap.
struct RowPair {
  const std::byte* src;
  std::int64_t stride;
  std::int64_t first_source;
  const float* upper_weights;
  const float* lower_weights;
  // Source rows that only the upper one weighs, that both do, and that only the lower one does.
  std::int64_t counts[3];
  std::byte* upper_dst;
  std::byte* lower_dst;
  bool prefetches;

  static HWY_INLINE RowPair of(const FilterTaps& upper, const FilterTaps& lower, std::byte* dst,
                               std::int64_t dst_stride, bool prefetches) {
    const std::int64_t alone = lower.sources[0] - upper.sources[0];
    const std::int64_t shared = upper.count - alone;
    return {upper.row(0),  upper.stride,     upper.sources[0],
            upper.weights, lower.weights,    {alone, shared, lower.count - shared},
            dst,           dst + dst_stride, prefetches};
  }
  [[nodiscard]] HWY_INLINE bool is_in_order() const {
    return counts[0] >= 0 && counts[1] >= 0 && counts[2] >= 0;
  }
};

// Each load serves both rows. The next two outputs add as many source rows as these two do not
// share, so each such step prefetches one of them.
template <class In, class Out, bool kShortSums = false, class Piece>
HWY_INLINE void weigh_two(const RowPair& rows, Piece piece) {
  constexpr int kVectors = Piece::kVectors;
  constexpr std::size_t kBytes = kVectors * kWidth * sizeof(In);
  const Floats d;
  hn::Vec<Floats> upper[kVectors];
  hn::Vec<Floats> lower[kVectors];
  // Of the short sums that have ended.
  hn::Vec<Floats> upper_total[kVectors];
  hn::Vec<Floats> lower_total[kVectors];
  unrolled<kVectors>([&](int i) RESPOOL_BODY {
    upper[i] = lower[i] = upper_total[i] = lower_total[i] = hn::Zero(d);
  });
  const auto end_short_sums = [&]() RESPOOL_BODY {
    unrolled<kVectors>([&](int i) RESPOOL_BODY {
      upper_total[i] = hn::Add(upper_total[i], std::exchange(upper[i], hn::Zero(d)));
      lower_total[i] = hn::Add(lower_total[i], std::exchange(lower[i], hn::Zero(d)));
    });
  };
  std::int64_t source = rows.first_source;
  const float* upper_weight = rows.upper_weights;
  const float* lower_weight = rows.lower_weights;
  const std::int64_t total = rows.counts[0] + rows.counts[1] + rows.counts[2];
  std::int64_t offset = 0;
  Lookahead coming = Lookahead::at(rows.src, total * rows.stride + piece.at(0) * sizeof(In));
  const auto add_rows = [&](std::int64_t count, auto to_upper, auto to_lower) RESPOOL_BODY {
    HWY_UNROLL(1)
    for (; count > 0; --count, offset += rows.stride) {
      const auto above = hn::Set(d, to_upper ? *upper_weight++ : 0);
      const auto below = hn::Set(d, to_lower ? *lower_weight++ : 0);
      unrolled<kVectors>([&](int i) RESPOOL_BODY {
        const auto x = piece.template load<In>(rows.src + offset, i);
        if (to_upper) upper[i] = hn::MulAdd(x, above, upper[i]);
        if (to_lower) lower[i] = hn::MulAdd(x, below, lower[i]);
      });
      if (kShortSums && (++source & (kShortSum - 1)) == 0) end_short_sums();
      if (to_upper != to_lower && rows.prefetches)
        coming.advance<kBytes, Needed::later>(rows.stride);
    }
  };
  add_rows(rows.counts[0], std::true_type{}, std::false_type{});
  add_rows(rows.counts[1], std::true_type{}, std::true_type{});
  add_rows(rows.counts[2], std::false_type{}, std::true_type{});
  if (kShortSums) end_short_sums();
  piece.template store<Out>(kShortSums ? upper_total : upper, rows.upper_dst);
  piece.template store<Out>(kShortSums ? lower_total : lower, rows.lower_dst);
}

// Writes both outputs, unless they share no sources or their rows are short.
template <class In, class Out>
HWY_NOINLINE bool try_two_rows(const FilterTaps& upper, const FilterTaps& lower, std::byte* dst,
                               const Block& block, bool prefetches) {
  const std::int64_t length = block.columns.count;
  const RowPair rows = RowPair::of(upper, lower, dst, block.rows.dst_stride, prefetches);
  if (length <= kWidth || !rows.is_in_order() || rows.counts[1] == 0 || lower.count > kSumBlock ||
      upper.count > kSumBlock || !are_adjacent(upper) || !are_adjacent(lower)) {
    return false;
  }
  // float32 waits for memory, which serves longer runs of each row sooner.
  constexpr int kMost = std::is_same_v<In, float> ? kRegisters / 4 : kMostVectors;
  std::int64_t x = for_each_wide_piece<kMost>(
      Floats{}, length, [&](auto piece) RESPOOL_BODY { weigh_two<In, Out>(rows, piece); });
  for (; x < length; x += 2 * kWidth) {
    const std::int64_t last = std::min(x + kWidth, length - kWidth);
    const std::int64_t first = std::min(x, last - 1);
    weigh_two<In, Out>(rows, Whole<Floats, 2>{first, last - first});
  }
  return true;
}

template <class In, class Out>
HWY_NOINLINE void weigh_any(const Block& given, const Vertical& params) {
  const Floats d;
  // Copies, since a store through std::byte could alias the originals.
  const Block block = given;
  const Filter filter = *params.filter;
  const std::int64_t length = block.columns.count;
  for (std::int64_t j = 0; j < block.rows.count; ++j) {
    const FilterTaps taps = filter_taps(block, filter, j);
    std::byte* dst = block.dst + j * block.rows.dst_stride;
    if (kTarget.specialised && j + 1 < block.rows.count &&
        try_two_rows<In, Out>(taps, filter_taps(block, filter, j + 1), dst, block,
                              params.streams_src)) {
      ++j;
    } else if (taps.count > kSumBlock || !fills_registers(d, length)) {
      fold_in_memory<In, Out>(d, Weighted{}, taps, dst, length);
    } else {
      fold_row<In, Out>(d, Weighted{}, taps, dst, length);
    }
  }
}

// An output that makes no pair with the next is paired with itself.
template <class In, class Out>
void weigh_in_short_sums(const Block& given, const VerticalShortSums& params) {
  const Block block = given;
  const Filter filter = *params.filter;
  for (std::int64_t j = 0; j < block.rows.count; ++j) {
    const FilterTaps taps = filter_taps(block, filter, j);
    std::byte* dst = block.dst + j * block.rows.dst_stride;
    RowPair rows = RowPair::of(taps, taps, dst, 0, params.streams_src);
    if (j + 1 < block.rows.count) {
      const RowPair both = RowPair::of(taps, filter_taps(block, filter, j + 1), dst,
                                       block.rows.dst_stride, params.streams_src);
      if (both.is_in_order()) {
        rows = both;
        ++j;
      }
    }
    for_each_piece(Floats{}, block.columns.count,
                   [&](auto piece) RESPOOL_BODY { weigh_two<In, Out, true>(rows, piece); });
  }
}

// For exactly `kTaps` taps. Rows are often short, so all that can be is done outside their loop.
template <class In, class Out, int kTaps>
void weigh_few(const Block& block, const Vertical& params) {
  const std::int64_t length = block.columns.count;
  if (!fills_registers(Floats{}, length)) return weigh_any<In, Out>(block, params);
  const FilterTaps first = filter_taps(block, *params.filter, 0);
  const std::int64_t pitch = params.filter->pitch;
  const Loop rows = block.rows;
  const auto for_each_row = [&, dst = block.dst](const auto& visit) RESPOOL_BODY {
    FilterTaps taps = first;
    for (std::int64_t j = 0;; taps.sources += pitch, taps.weights += pitch) {
      visit(hold<kTaps>(taps), dst + j * rows.dst_stride);
      if (++j == rows.count) break;
    }
  };
  if (std::is_same_v<In, Out> && length < 4 * kLanes<Floats>) {
    // A row of a few vectors is one or two pieces, whose kind is chosen once for all rows.
    return for_each_remaining<kPartsAreCheap>(Floats{}, 0, length, [&](auto piece) RESPOOL_BODY {
      for_each_row([&](const HeldTaps<kTaps>& taps, std::byte* dst) RESPOOL_BODY {
        fold_in_registers<In, Out>(Floats{}, Weighted{}, taps, piece, dst);
      });
    });
  }
  const bool prefetches = std::is_same_v<Out, float> && params.streams_dst;
  const bool reads_ahead = std::is_same_v<In, float> && params.streams_src;
  for_each_row([&](const HeldTaps<kTaps>& taps, std::byte* dst) RESPOOL_BODY {
    for_each_piece<kPartsAreCheap, false, kMostVectors>(
        Floats{}, length, [&](auto piece) RESPOOL_BODY {
          if (reads_ahead) prefetch_piece<In>(Floats{}, piece, taps.row(kTaps - 1), 4 * kFarAhead);
          if (prefetches) prefetch_piece<Out>(Floats{}, piece, dst, 8 * kFarAhead);
          fold_in_registers<In, Out>(Floats{}, Weighted{}, taps, piece, dst);
        });
  });
}

// For an axis that grows: neighbouring outputs with the very same sources share their loads.
template <int kTaps>
void weigh_shared(const Block& given, const Vertical& params) {
  const Block block = given;
  const Filter filter = *params.filter;
  if (block.columns.count < 4 * kWidth) return weigh_few<float, float, kTaps>(block, params);
  for (std::int64_t j = 0, outputs = 0; j < block.rows.count; j += outputs) {
    const FilterTaps taps = filter_taps(block, filter, j);
    const auto shares = [&](const std::int32_t* sources) RESPOOL_BODY {
      bool same = true;
      unrolled<kTaps>([&](int t) RESPOOL_BODY { same = same && sources[t] == taps.sources[t]; });
      return same;
    };
    outputs = 1;
    while (j + outputs < block.rows.count && shares(taps.sources + outputs * filter.pitch))
      ++outputs;
    const HeldTaps<kTaps> held = hold<kTaps>(taps);
    for_each_piece<false, false, kTaps == 2 ? kMostVectors : 4>(
        Floats{}, block.columns.count, [&]<class Piece>(Piece piece) RESPOOL_BODY {
          constexpr int kVectors = Piece::kVectors;
          hn::Vec<Floats> sources[kTaps * kVectors];
          unrolled<kTaps * kVectors>([&](int i) RESPOOL_BODY {
            // Not piece.load(): after NEON's load of four vectors, GCC would copy each elsewhere.
            const auto* row = piece.template start<float>(held.row(i / kVectors));
            sources[i] = hn::LoadU(Floats{}, row + piece.offset(i % kVectors));
          });
          const float* weights = taps.weights;
          std::byte* dst = block.dst + j * block.rows.dst_stride;
          for (std::int64_t left = outputs;;
               weights += filter.pitch, dst += block.rows.dst_stride) {
            hn::Vec<Floats> sums[kVectors];
            unrolled<kTaps * kVectors>([&](int i) RESPOOL_BODY {
              auto& sum = sums[i % kVectors];
              sum = i < kVectors ? Weighted{}.start(sources[i], weights[0])
                                 : Weighted{}.add(sum, sources[i], weights[i / kVectors]);
            });
            piece.template store<float>(sums, dst);
            if (--left == 0) break;
          }
        });
  }
}

// `Out` is double. Any other source is converted a piece at a time.
template <class Out>
void weigh_doubles(const Block& given, const Vertical& params) {
  const Block block = given;
  const Filter filter = *params.filter;
  const Range range = *block.rows.range;
  const bool prefetches = params.streams_src && params.src_type == DataType::float64;
  Widener<Out> widener(params);
  for (std::int64_t j = 0; j < block.rows.count; ++j) {
    const std::int32_t* sources = filter.sources + (range.out_begin + j) * filter.pitch;
    const double* weights = filter.precise_weights + (range.out_begin + j) * filter.pitch;
    const std::int64_t count = filter.counts[range.out_begin + j];
    for_each_plain_piece(
        Doubles{}, block.columns.count, [&]<class Piece>(Piece piece) RESPOOL_BODY {
          const auto terms = [&](std::int64_t t) RESPOOL_BODY {
            const std::byte* row =
                block.src + (sources[t] - range.in_begin) * block.rows.src_stride;
            if (prefetches) prefetch_piece<double>(Doubles{}, piece, row, 4 * kFarAhead);
            return [load = widener.vectors(row, piece), weight = weights[t]](int i)
                       RESPOOL_BODY { return hn::Mul(load(i), hn::Set(Doubles{}, weight)); };
          };
          DoubleVector sums[Piece::kVectors];
          sum_in_blocks(count, terms, sums);
          piece.template store<double>(sums, block.dst + j * block.rows.dst_stride);
        });
  }
}

}  // namespace

Kernel<Vertical> find(const Vertical& params) {
  [[maybe_unused]] const int taps = params.filter->most_taps;
  if constexpr (kIsNeon) {
    if (params.shares_loads) return taps == 2 ? weigh_shared<2> : weigh_shared<4>;
  }
  return find_typed<Vertical>(params, [&]<class In, class Out>() {
    if constexpr (std::is_same_v<Out, double>) {
      return weigh_doubles<Out>;
    } else if constexpr (kTarget.specialised) {
      if (taps == 2) return weigh_few<In, Out, 2>;
      if constexpr (std::is_same_v<In, Out>) {
        if (taps == 3) return weigh_few<In, Out, 3>;
      }
      if constexpr (std::is_same_v<In, float> &&
                    (std::is_same_v<Out, float> || std::is_integral_v<Out>)) {
        if (taps == 6 && params.filter->step <= 1) return weigh_few<In, Out, 6>;
      }
      return taps == 4 ? weigh_few<In, Out, 4> : weigh_any<In, Out>;
    } else {
      return weigh_any<In, Out>;
    }
  });
}

Kernel<VerticalShortSums> find(const VerticalShortSums& params) {
  return find_typed<VerticalShortSums>(
      params, []<class In, class Out>() { return weigh_in_short_sums<In, Out>; });
}

}  // namespace respool::filter::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
