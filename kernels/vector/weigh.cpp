// Interpolation across rows, in float32.
#include "kernels/params/weigh.hpp"
#include "kernels/vector/across.hpp"
#include "kernels/vector/wide.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

// Two output rows of a long filter, whose sources overlap.
struct RowPair {
  const std::byte* src;
  std::int64_t stride;
  const float* upper_weights;
  const float* lower_weights;
  // Source rows that only the upper one weighs, that both do, and that only the lower one does.
  std::int64_t counts[3];
  std::byte* upper_dst;
  std::byte* lower_dst;
  bool prefetches;
};

// Each load serves both rows. Meanwhile, the source rows that come next are fetched at half pace.
template <class In, class Out, class Piece>
HWY_INLINE void weigh_two(const RowPair& rows, Piece piece) {
  constexpr int kVectors = Piece::kVectors;
  constexpr std::size_t kHalf = kVectors * kLanes<Floats> * sizeof(In) / 2;
  const Floats d;
  hn::Vec<Floats> upper[kVectors];
  hn::Vec<Floats> lower[kVectors];
  unrolled<kVectors>([&](int i) RESPOOL_BODY { upper[i] = lower[i] = hn::Zero(d); });
  const float* upper_weight = rows.upper_weights;
  const float* lower_weight = rows.lower_weights;
  const std::int64_t total = rows.counts[0] + rows.counts[1] + rows.counts[2];
  std::int64_t offset = 0;
  Lookahead coming = Lookahead::at(rows.src, total * rows.stride + piece.at(0) * sizeof(In));
  std::int64_t hop = kHalf;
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
      if (!rows.prefetches) continue;
      coming.advance<kHalf, Needed::later>(hop);
      hop = rows.stride - hop;
    }
  };
  add_rows(rows.counts[0], std::true_type{}, std::false_type{});
  add_rows(rows.counts[1], std::true_type{}, std::true_type{});
  add_rows(rows.counts[2], std::false_type{}, std::true_type{});
  piece.template store<Out>(upper, rows.upper_dst);
  piece.template store<Out>(lower, rows.lower_dst);
}

// False if these two outputs share no sources, or their rows are short.
template <class In, class Out>
HWY_NOINLINE bool try_two_rows(const FilterTaps& upper, const FilterTaps& lower, std::byte* dst,
                               const Block& block, bool prefetches) {
  const std::int64_t length = block.columns.count;
  const std::int64_t alone = lower.sources[0] - upper.sources[0];
  const std::int64_t shared = upper.count - alone;
  if (length <= kWidth || alone < 0 || shared <= 0 || shared > lower.count ||
      lower.count > kSumBlock || upper.count > kSumBlock || !are_adjacent(upper) ||
      !are_adjacent(lower)) {
    return false;
  }
  const RowPair rows{upper.row(0),
                     upper.stride,
                     upper.weights,
                     lower.weights,
                     {alone, shared, lower.count - shared},
                     dst,
                     dst + block.rows.dst_stride,
                     prefetches};
  // Longer visits to each row suit memory, which only float32 waits for.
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
HWY_NOINLINE void weigh_any(const Block& given, const Weigh& params) {
  const Floats d;
  // Copies, since a store through std::byte could alias the originals.
  const Block block = given;
  const Filter filter = *params.filter;
  const std::int64_t length = block.columns.count;
  for (std::int64_t j = 0; j < block.rows.count; ++j) {
    const FilterTaps taps = filter_taps(block, filter, j);
    std::byte* dst = block.dst + j * block.rows.dst_stride;
    if (j + 1 < block.rows.count && try_two_rows<In, Out>(taps, filter_taps(block, filter, j + 1),
                                                          dst, block, params.streams_src)) {
      ++j;
    } else if (taps.count > kSumBlock || !fills_registers(d, length)) {
      fold_in_memory<In, Out>(d, Weighted{}, taps, dst, length);
    } else {
      fold_row<In, Out>(d, Weighted{}, taps, dst, length);
    }
  }
}

// Rows are often short, so this loop keeps to what changes from one to the next.
template <class In, class Out, int kTaps>
void weigh_few(const Block& block, const Weigh& params) {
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
void weigh_shared(const Block& given, const Weigh& params) {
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
            // GCC would copy vectors that stay out of the registers of a load of four.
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

}  // namespace

Kernel<Weigh> find(const Weigh& params) {
  if (params.precise) return find_wide(params);
  // NEON's loads and stores compete for the same two units.
  if constexpr (kIsNeon) {
    if (params.src_type == DataType::float32 && params.dst_type == DataType::float32 &&
        params.filter->step < 0.6) {
      if (params.filter->most_taps == 2) return weigh_shared<2>;
      if (params.filter->most_taps == 4) return weigh_shared<4>;
    }
  }
  return find_conversion<AllTypes, FloatTypes>(params, [&]<class In, class Out>() {
    switch (params.filter->most_taps) {
      case 2:
        return weigh_few<In, Out, 2>;
      case 3:
        return weigh_few<In, Out, 3>;
      case 4:
        return weigh_few<In, Out, 4>;
      default:
        return weigh_any<In, Out>;
    }
  });
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
