// Interpolation within rows, straight from a Filter.
#include "kernels/params/along_direct.hpp"

#include "kernels/vector/pieces.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

// A vector for each tap, from a table that lists them output by output.
template <class D, int kTaps, class V>
HWY_INLINE void load_taps(D d, const hn::TFromD<D>* entries, V (&taps)[kTaps]) {
  if constexpr (kTaps == 2) hn::LoadInterleaved2(d, entries, taps[0], taps[1]);
  if constexpr (kTaps == 3) hn::LoadInterleaved3(d, entries, taps[0], taps[1], taps[2]);
  if constexpr (kTaps == 4) hn::LoadInterleaved4(d, entries, taps[0], taps[1], taps[2], taps[3]);
}

// One vector of outputs. `row` has the sources of `range`.
template <int kTaps>
HWY_INLINE hn::Vec<Floats> weigh_directly(const std::byte* row, const Range& range,
                                          const std::int32_t* sources, const float* weights) {
  const Floats d;
  const hn::RebindToSigned<Floats> ints;
  hn::Vec<decltype(ints)> places[kTaps];
  hn::Vec<Floats> factors[kTaps];
  hn::Vec<Floats> taps[kTaps];
  load_taps(ints, sources, places);
  load_taps(d, weights, factors);
  const auto first = hn::Set(ints, sources[0]);
  const auto is_near = [&](int t) RESPOOL_BODY {
    return hn::And(hn::Ge(places[t], first),
                   hn::Lt(hn::Sub(places[t], first), hn::Set(ints, 2 * kWidth)));
  };
  const std::int64_t x = sources[0] - range.in_begin;
  if (HWY_LIKELY(x + 2 * kWidth <= range.in_count &&
                 hn::AllTrue(ints, hn::And(is_near(0), is_near(kTaps - 1))))) {
    const Whole<Floats, 2> window{x};
    unrolled<kTaps>([&](int t) RESPOOL_BODY {
      taps[t] = hn::TwoTablesLookupLanes(d, window.load<float>(row, 0), window.load<float>(row, 1),
                                         hn::IndicesFromVec(d, hn::Sub(places[t], first)));
    });
  } else {
    HWY_ALIGN float picked[kTaps * kWidth];
    for (int i = 0; i < kTaps * kWidth; ++i) {
      hwy::CopyBytes<sizeof(float)>(row + (sources[i] - range.in_begin) * sizeof(float),
                                    picked + i);
    }
    load_taps(d, picked, taps);
  }
  auto sum = hn::Mul(taps[0], factors[0]);
  unrolled<kTaps - 1>([&](int t)
                          RESPOOL_BODY { sum = hn::MulAdd(taps[t + 1], factors[t + 1], sum); });
  return sum;
}

template <int kTaps>
void along_directly(const Block& given, const AlongDirect& params) {
  const Block block = given;
  const Range range = *block.columns.range;
  const std::int32_t* sources = params.filter->sources + range.out_begin * kTaps;
  const float* weights = params.filter->weights + range.out_begin * kTaps;
  // The outputs of a tile shorter than a vector, and then copies of its last.
  std::int32_t padded_sources[kTaps * kWidth];
  float padded_weights[kTaps * kWidth];
  const std::int64_t stored = std::min(range.out_count, kWidth);
  if (stored < kWidth) {
    for (std::int64_t i = 0; i < kTaps * kWidth; ++i) {
      padded_sources[i] = sources[std::min(i, stored * kTaps - 1)];
      padded_weights[i] = weights[std::min(i, stored * kTaps - 1)];
    }
    sources = padded_sources;
    weights = padded_weights;
  }
  for (std::int64_t y = 0; y < block.rows.count; ++y) {
    std::byte* dst = block.dst + y * block.rows.dst_stride;
    for (std::int64_t next = 0; next < range.out_count; next += kWidth) {
      const std::int64_t x = std::min(next, range.out_count - stored);
      const hn::Vec<Floats> sum[] = {weigh_directly<kTaps>(
          block.src + y * block.rows.src_stride, range, sources + x * kTaps, weights + x * kTaps)};
      if (HWY_LIKELY(stored == kWidth)) {
        Whole<Floats, 1>{x}.store<float>(sum, dst);
      } else {
        Part<Floats>{stored}.store<float>(sum, dst);
      }
    }
  }
}

}  // namespace

Kernel<AlongDirect> find(const AlongDirect& params) {
  static_assert(kMostDirectTaps == 4);
  if (params.filter->most_taps == 2) return along_directly<2>;
  return params.filter->most_taps == 3 ? along_directly<3> : along_directly<4>;
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
