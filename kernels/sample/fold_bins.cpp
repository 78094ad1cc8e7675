// A few vectors of a row stay in registers while all the taps of its bin are folded into them.
#include "kernels/sample/fold_bins.hpp"

#include "kernels/simd/folds.hpp"
#include "kernels/simd/pieces.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::sample::RESPOOL_TARGET {
namespace {

template <class D, class In, bool kMax, class Piece>
HWY_INLINE void fold_taps(const Piece& piece, const Bin& bin, const std::byte* src,
                          std::int64_t stride, hn::Vec<D> (&v)[Piece::kVectors]) {
  const D d;
  for (auto& each : v) each = kMax && !bin.has_zero ? Max<true>::identity(d) : hn::Zero(d);
  for (const BinTap* tap = bin.taps; tap != bin.taps + bin.count; ++tap) {
    const std::byte* row = src + tap->position * stride;
    const auto weight = hn::Set(d, tap->weight<hn::TFromD<D>>());
    unrolled<Piece::kVectors>([&](int i) RESPOOL_BODY {
      const auto x = piece.template load<In>(row, i);
      v[i] = kMax ? Max<true>::combine(v[i], hn::Mul(x, weight)) : add_product(v[i], x, weight);
    });
  }
}

template <class D, class In, class Piece>
HWY_NOINLINE void sum_by_halves(const Piece& piece, const Bin& bin, const std::byte* src,
                                std::int64_t stride, hn::Vec<D> (&v)[Piece::kVectors]) {
  if (bin.count <= kSumBlock) return fold_taps<D, In, false>(piece, bin, src, stride, v);
  const std::int32_t half = bin.count / 2;
  hn::Vec<D> later[Piece::kVectors];
  sum_by_halves<D, In>(piece, {bin.taps, half, false}, src, stride, v);
  sum_by_halves<D, In>(piece, {bin.taps + half, bin.count - half, false}, src, stride, later);
  for (int i = 0; i < Piece::kVectors; ++i) v[i] = hn::Add(v[i], later[i]);
}

template <class D, class In, class Out>
HWY_NOINLINE void sum_long_bin(const Bin& bin, const std::byte* src, std::int64_t stride,
                               std::byte* dst, std::int64_t columns) {
  const auto sum = [&](const auto& piece) RESPOOL_BODY {
    hn::Vec<D> v[1];
    sum_by_halves<D, In>(piece, bin, src, stride, v);
    piece.template store<Out>(v, dst);
  };
  if (columns < kLanes<D>) return sum(Partial<D>{columns});
  for (std::int64_t x = 0; x < columns; x += kLanes<D>) {
    sum(Whole<D, 1>{std::min(x, columns - kLanes<D>)});
  }
}

template <class D, class In, class Out, bool kMax>
void fold_bins(const Block& given, const FoldBins& params) {
  const Block block = given;
  const std::int64_t stride = block.rows.src_stride;
  // Only the usual case, a sum of float32, is worth the code for every length of piece.
  constexpr bool kPlain = kMax || !std::is_same_v<In, float> || !std::is_same_v<Out, float>;
  for (std::int64_t y = 0; y < block.rows.count; ++y) {
    const Bin bin = params.bins[y];
    for (std::int64_t plane = 0; plane < block.planes.count; ++plane) {
      const std::byte* src = block.src + block.planes.src_offset(plane);
      std::byte* dst = block.dst + y * block.rows.dst_stride + plane * block.planes.dst_stride;
      if (!kMax && bin.count > kSumBlock) {
        sum_long_bin<D, In, Out>(bin, src, stride, dst, block.columns.count);
        continue;
      }
      for_each_piece<true, kPlain>(D{}, block.columns.count,
                                   [&]<class Piece>(const Piece& piece) RESPOOL_BODY {
                                     hn::Vec<D> v[Piece::kVectors];
                                     fold_taps<D, In, kMax>(piece, bin, src, stride, v);
                                     piece.template store<Out>(v, dst);
                                   });
    }
  }
}

}  // namespace

Kernel<FoldBins> find(const FoldBins& params) {
  return find_typed<FoldBins>(params, [&]<class In, class Out>() -> Kernel<FoldBins> {
    using D = FloatLanesFor<In>;
    return params.takes_max ? fold_bins<D, In, Out, true> : fold_bins<D, In, Out, false>;
  });
}

}  // namespace respool::sample::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
