// Interpolation across rows of 8-bit samples with 16-bit weights. The sums are exact, so they
// equal those of the float32 kernel, at about half the cost per tap.
#include "kernels/params/weigh.hpp"
#include "kernels/vector/across.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

using Shorts = hn::ScalableTag<std::int16_t>;
using Ints = hn::ScalableTag<std::int32_t>;

// The source rows of one output, when they are neighbours.
struct AdjacentTaps {
  const std::byte* first;
  std::ptrdiff_t stride;
  const float* weights;
  std::int64_t count;
  static constexpr float scale = 1;

  [[nodiscard]] HWY_INLINE const std::byte* row(std::int64_t t) const { return first + t * stride; }
  [[nodiscard]] HWY_INLINE float weight(std::int64_t t) const { return weights[t]; }
};

// While one output row is folded, fetches the source rows that a later one adds to it.
template <class In>
struct RowsAhead {
  std::int64_t count = 0;
  std::ptrdiff_t stride = 0;
  std::ptrdiff_t distance = 0;

  static HWY_INLINE RowsAhead of(const Block& block, const Weigh& params) {
    if (!params.streams_src) return {};
    const auto step = static_cast<std::int64_t>(params.filter->step + 0.99);
    return {std::min<std::int64_t>(step, params.filter->most_taps), block.rows.src_stride,
            step * block.rows.src_stride};
  }

  template <class D, class Piece>
  HWY_INLINE void fetch(D d, Piece piece, const std::byte* last_row) const {
    for (std::int64_t i = 0; i < count; ++i) {
      prefetch_piece<In>(d, piece, last_row, distance - i * stride);
    }
  }
};

// The sums for one vector of Shorts.
struct Sums {
  hn::Vec<Ints> low;
  hn::Vec<Ints> high;
};

#if HWY_ARCH_X86

// x86 multiplies and adds neighbouring lanes, so two rows are interleaved.
HWY_INLINE void add_pair(hn::Vec<Shorts> a, hn::Vec<Shorts> b, const std::int16_t* weights,
                         Sums& sums) {
  std::int32_t both = 0;
  hwy::CopyBytes<sizeof both>(weights, &both);
  const auto pair = hn::BitCast(Shorts{}, hn::Set(Ints{}, both));
  sums.low =
      hn::Add(sums.low, hn::WidenMulPairwiseAdd(Ints{}, hn::InterleaveLower(Shorts{}, a, b), pair));
  sums.high = hn::Add(sums.high,
                      hn::WidenMulPairwiseAdd(Ints{}, hn::InterleaveUpper(Shorts{}, a, b), pair));
}

// Interleaving works within 16-byte blocks, which leaves `low` and `high` alternating.
template <class D = Ints>
HWY_INLINE Sums unzipped(Sums sums, D d = {}) {
  if constexpr (kLanes<D> == 4) {
    return sums;
  } else if constexpr (kLanes<D> == 8) {
    return {hn::ConcatLowerLower(d, sums.high, sums.low),
            hn::ConcatUpperUpper(d, sums.high, sums.low)};
  } else {
    HWY_ALIGN std::int32_t order[2 * kLanes<D>];
    for (int i = 0; i < 2 * kLanes<D>; ++i) order[i] = i / 4 % 2 * kLanes<D> + i / 8 * 4 + i % 4;
    return {hn::TwoTablesLookupLanes(d, sums.low, sums.high, hn::SetTableIndices(d, order)),
            hn::TwoTablesLookupLanes(d, sums.low, sums.high,
                                     hn::SetTableIndices(d, order + kLanes<D>))};
  }
}

#else

// NEON's widening multiply-add keeps the lower half's sums apart from the upper half's.
HWY_INLINE void add_pair(hn::Vec<Shorts> a, hn::Vec<Shorts> b, const std::int16_t* weights,
                         Sums& sums) {
  sums.low =
      hn::ReorderWidenMulAccumulate(Ints{}, a, hn::Set(Shorts{}, weights[0]), sums.low, sums.high);
  sums.low =
      hn::ReorderWidenMulAccumulate(Ints{}, b, hn::Set(Shorts{}, weights[1]), sums.low, sums.high);
}

HWY_INLINE Sums unzipped(Sums sums) { return sums; }

#endif

template <class In, class Taps, class Piece>
HWY_INLINE void weigh_piece(const Taps& taps, const std::int16_t* weights, float unit, Piece piece,
                            float* dst) {
  constexpr int kVectors = Piece::kVectors;
  Sums sums[kVectors];
  for (Sums& sum : sums) sum = {hn::Zero(Ints{}), hn::Zero(Ints{})};
  const auto add_rows = [&](std::int64_t t, std::int64_t u, const std::int16_t* pair) RESPOOL_BODY {
    const In* a = elements<In>(taps.row(t));
    const In* b = elements<In>(taps.row(u));
    const hn::Rebind<In, Shorts> samples;
    for (int i = 0; i < kVectors; ++i) {
      add_pair(hn::PromoteTo(Shorts{}, hn::LoadU(samples, a + piece.at(i))),
               hn::PromoteTo(Shorts{}, hn::LoadU(samples, b + piece.at(i))), pair, sums[i]);
    }
  };
  std::int64_t t = 0;
  for (; t + 1 < taps.count; t += 2) add_rows(t, t + 1, weights + t);
  if (t < taps.count) {
    const std::int16_t alone[2] = {weights[t], 0};
    add_rows(t, t, alone);
  }
  const Floats d;
  for (int i = 0; i < kVectors; ++i) {
    const Sums ordered = unzipped(sums[i]);
    float* to = dst + piece.at(i);
    hn::StoreU(hn::Mul(hn::ConvertTo(d, ordered.low), hn::Set(d, unit)), d, to);
    hn::StoreU(hn::Mul(hn::ConvertTo(d, ordered.high), hn::Set(d, unit)), d, to + kLanes<Floats>);
  }
}

template <class In>
void weigh(const Block& given, const Weigh& params) {
  const Block block = given;
  const Filter filter = *params.filter;
  const std::int64_t length = block.columns.count;
  if (length < kLanes<Shorts>) return find_in_floats(params)(block, params);
  const auto ahead = RowsAhead<In>::of(block, params);
  for (std::int64_t j = 0; j < block.rows.count; ++j) {
    const FilterTaps taps = filter_taps(block, filter, j);
    const std::int16_t* weights =
        filter.fixed_weights + (block.rows.range->out_begin + j) * filter.pitch;
    float* dst = elements<float>(block.dst + j * block.rows.dst_stride);
    const auto weigh_row = [&, last = taps.row(taps.count - 1)](const auto& which) RESPOOL_BODY {
      for_each_piece<false>(Shorts{}, length, [&](auto piece) RESPOOL_BODY {
        ahead.fetch(Shorts{}, piece, last);
        weigh_piece<In>(which, weights, filter.fixed_unit, piece, dst);
      });
    };
    if (are_adjacent(taps)) {
      weigh_row(AdjacentTaps{taps.row(0), taps.stride, taps.weights, taps.count});
    } else {
      weigh_row(taps);
    }
  }
}

}  // namespace

Kernel<Weigh> find_in_fixed_point(const Weigh& params) {
  // Up to here, converting the samples costs no more than converting the sums.
  constexpr int kMostFloatTaps = 3;
  if (params.filter->fixed_weights == nullptr || params.filter->most_taps <= kMostFloatTaps ||
      params.dst_type != DataType::float32) {
    return nullptr;
  }
  return ByteTypes::find(params.src_type, []<class In>() { return weigh<In>; });
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
