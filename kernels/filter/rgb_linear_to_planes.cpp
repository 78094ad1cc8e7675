// For a vector of outputs, each of the two source rows loads a pair for each lane, and weighs its
// two taps channel by channel. The rows are then blended, scaled and stored to each channel's
// plane.
#include "kernels/filter/rgb_linear_to_planes.hpp"

#include "kernels/simd/blocks.hpp"
#include "kernels/simd/map.hpp"
#include "kernels/simd/prefetch.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::filter::RESPOOL_TARGET {
namespace {

using PairLanes = hn::ScalableTag<std::uint64_t>;

// Folds one source row for the vector of outputs from x. The channels are masked out but not
// shifted down, which leaves the green 2^8 times too large, and the blue 2^16.
template <int kChannels>
HWY_INLINE void weigh_colours(const RgbLinearToPlanes& params, const std::byte* row, std::int64_t x,
                              FloatVector (&sums)[kChannels]) {
  const hn::ScalableTag<std::uint32_t> d;
  // The second pair in a block lies 8 bytes on.
  const auto lift = hn::OddEven(hn::Set(PairLanes{}, 0x0808080808080808), hn::Zero(PairLanes{}));
  const auto half = [&](std::int64_t at) RESPOOL_BODY {
    const auto places = hn::Or(hn::LoadU(PairLanes{}, params.places + at), lift);
    const auto pairs = load_parts<kPairBytes>(
        PairLanes{}, [&](int i) RESPOOL_BODY { return row + params.offsets[at + i]; });
    return hn::BitCast(Floats{}, hn::TableLookupBytes(pairs, places));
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
void rgb_linear_to_planes(const Block& given, const RgbLinearToPlanes& given_params) {
  const Block block = given;
  const RgbLinearToPlanes params = given_params;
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
        sum = apply(sum, {all(params.factors.scales[c]), all(params.factors.biases[c])});
        std::byte* plane = block.dst + y * block.rows.dst_stride + c * params.plane_stride;
        prefetch(plane, x * sizeof(Out) + kFarAhead);
        store_up_to(narrow<Out>(Floats{}, sum), plane + x * sizeof(Out), stored * sizeof(Out));
      });
    }
  }
}

}  // namespace

Kernel<RgbLinearToPlanes> find(const RgbLinearToPlanes& params) {
  return find_typed<RgbLinearToPlanes>(params, [&]<class /*In*/, class Out>() {
    return params.channels == 3 ? rgb_linear_to_planes<Out, 3> : rgb_linear_to_planes<Out, 4>;
  });
}

}  // namespace respool::filter::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
