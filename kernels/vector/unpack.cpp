// Fused preprocessing that picks its bytes from the input.
#include "kernels/params/unpack.hpp"

#include "kernels/vector/map.hpp"
#include "kernels/vector/prefetch.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

using PairLanes = hn::ScalableTag<std::uint64_t>;

// The pairs of half a vector of outputs, in order.
template <class D = PairLanes>
HWY_INLINE hn::Vec<D> load_pairs(const std::byte* row, const std::int32_t* offsets) {
  if constexpr (kLanes<D> == 1) {
    return hn::BitCast(
        D{}, hn::LoadU(hn::Full64<std::uint8_t>{}, elements<std::uint8_t>(row + *offsets)));
  } else {
    using Half = hn::Half<D>;
    return hn::Combine(D{}, load_pairs<Half>(row, offsets + kLanes<Half>),
                       load_pairs<Half>(row, offsets));
  }
}

// One vector of outputs from x in one row. Masks alone part the channels, which leaves the green
// 2^8 times too large, and the blue 2^16.
template <int kChannels>
HWY_INLINE void weigh_colours(const Unpack& params, const std::byte* row, std::int64_t x,
                              FloatVector (&sums)[kChannels]) {
  const hn::ScalableTag<std::uint32_t> d;
  // The second pair in a block lies 8 bytes on.
  const auto lift = hn::OddEven(hn::Set(PairLanes{}, 0x0808080808080808), hn::Zero(PairLanes{}));
  const auto half = [&](std::int64_t at) RESPOOL_BODY {
    const auto places = hn::Or(hn::LoadU(PairLanes{}, params.places + at), lift);
    return hn::BitCast(Floats{},
                       hn::TableLookupBytes(load_pairs(row, params.offsets + at), places));
  };
  const FloatVector low = half(x);
  const FloatVector high = half(x + kWidth / 2);
  unrolled<2>([&](int t) RESPOOL_BODY {
    const auto colours = hn::BitCast(
        d, t == 0 ? hn::ConcatEven(Floats{}, high, low) : hn::ConcatOdd(Floats{}, high, low));
    const FloatVector weights = hn::LoadU(Floats{}, params.weights[t] + x);
    unrolled<kChannels>([&](int c) RESPOOL_BODY {
      const auto bits =
          c == 3 ? hn::ShiftRight<24>(colours) : hn::And(colours, hn::Set(d, 0xFFU << 8 * c));
      const FloatVector value =
          hn::ConvertTo(Floats{}, hn::BitCast(hn::RebindToSigned<Floats>{}, bits));
      sums[c] = t == 0 ? hn::Mul(value, weights) : hn::MulAdd(value, weights, sums[c]);
    });
  });
}

template <class Out, int kChannels>
void unpack(const Block& given, const Unpack& given_params) {
  const Block block = given;
  const Unpack params = given_params;
  const Range columns = *block.columns.range;
  const Range range = *block.rows.range;
  const auto apply = Affine<Out>::of(params.factors);
  const std::int64_t stored = std::min(columns.out_count, kWidth);
  for (std::int64_t y = 0; y < range.out_count; ++y) {
    const std::int64_t entry = (range.out_begin + y) * params.across->pitch;
    const std::byte* rows[2];
    FloatVector weights[2];
    for (int t = 0; t < 2; ++t) {
      rows[t] = block.src - columns.in_begin * kChannels +
                (params.across->sources[entry + t] - range.in_begin) * block.rows.src_stride;
      weights[t] = all(params.across->weights[entry + t]);
    }
    for (std::int64_t next = 0; next < columns.out_count; next += kWidth) {
      const std::int64_t x = std::min(next, columns.out_count - stored);
      FloatVector sums[2][kChannels];
      unrolled<2>([&](int t) RESPOOL_BODY {
        weigh_colours(params, rows[t], columns.out_begin + x, sums[t]);
        Lookahead::at(rows[t], params.offsets[columns.out_begin + x] + kFarAhead)
            .template fetch<kPairBytes * kWidth>();
      });
      unrolled<kChannels>([&](int c) RESPOOL_BODY {
        FloatVector sum = hn::MulAdd(sums[1][c], weights[1], hn::Mul(sums[0][c], weights[0]));
        if (c == 1 || c == 2) sum = hn::Mul(sum, all(c == 1 ? 0x1p-8 : 0x1p-16));
        FloatVector result[] = {
            apply(sum, {all(params.factors.scales[c]), all(params.factors.biases[c])})};
        std::byte* plane = block.dst + y * block.rows.dst_stride + c * params.plane_stride;
        prefetch(plane, x * sizeof(Out) + kFarAhead);
        if (HWY_LIKELY(stored == kWidth))
          return store_results<Out>(Whole<Floats, 1>{x}, result, plane);
        store_results<Out>(Part<Floats>{stored}, result, plane);
      });
    }
  }
}

}  // namespace

Kernel<Unpack> find(const Unpack& params) {
  const auto make = [&]<class Out>() {
    return params.channels == 3 ? unpack<Out, 3> : unpack<Out, 4>;
  };
  return is_float(params.dst_type) ? WalkedTypes::find(params.dst_type, make)
                                   : ByteTypes::find(params.dst_type, make);
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
