// Applying a function to each element of a block, in float32 lanes.
#pragma once

#include "kernels/common/factors.hpp"
#include "kernels/simd/pieces.hpp"
#include "kernels/simd/prefetch.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {

using FloatVector = hn::Vec<Floats>;

HWY_INLINE FloatVector all(double value) { return hn::Set(Floats{}, static_cast<float>(value)); }

template <class Out, class Piece>
HWY_INLINE void store_results(Piece piece, FloatVector (&results)[Piece::kVectors],
                              std::byte* dst) {
  if constexpr (std::is_same_v<Out, hwy::bfloat16_t>) {
    // Rounding could carry out of a NaN with low bits.
    for (FloatVector& v : results) {
      v = hn::IfThenElse(hn::IsNaN(v), all(std::numeric_limits<double>::quiet_NaN()), v);
    }
  }
  piece.template store<Out>(results, dst);
}

template <class In, class Out, class Function>
HWY_INLINE void map(const Block& given, const Function& function, std::int64_t read_ahead = 0) {
  const Block block = given;
  for (std::int64_t y = 0; y < block.rows.count; ++y) {
    const std::byte* src = block.src + y * block.rows.src_stride;
    for_each_plain_piece(Floats{}, block.columns.count, [&]<class Piece>(Piece piece) RESPOOL_BODY {
      if (read_ahead != 0) prefetch_piece<In>(Floats{}, piece, src, read_ahead);
      FloatVector results[Piece::kVectors];
      for (int i = 0; i < Piece::kVectors; ++i) {
        results[i] = function(piece.template load<In>(src, i));
      }
      store_results<Out>(piece, results, block.dst + y * block.rows.dst_stride);
    });
  }
}

struct Operands {
  FloatVector first;
  FloatVector second;
};

// For operands that change along a row: `operands(x)` serves the vector at column x of every row.
template <class In, class Out, class Find, class Function>
HWY_INLINE void map_by_column(const Block& given, const Find& operands, const Function& function) {
  const Block block = given;
  for_each_plain_piece(Floats{}, block.columns.count, [&]<class Piece>(Piece piece) RESPOOL_BODY {
    Operands own[Piece::kVectors];
    for (int i = 0; i < Piece::kVectors; ++i) own[i] = operands(piece.at(i));
    for (std::int64_t y = 0; y < block.rows.count; ++y) {
      FloatVector results[Piece::kVectors];
      for (int i = 0; i < Piece::kVectors; ++i) {
        results[i] =
            function(piece.template load<In>(block.src + y * block.rows.src_stride, i), own[i]);
      }
      store_results<Out>(piece, results, block.dst + y * block.rows.dst_stride);
    }
  });
}

template <class Out>
struct Affine {
  bool clamps;
  FloatVector lowest;
  FloatVector highest;

  static HWY_INLINE Affine of(const ChannelFactors& factors) {
    return {factors.clamp, all(factors.clamp ? factors.lowest : 0),
            all(factors.clamp ? factors.highest : 0)};
  }
  HWY_INLINE FloatVector operator()(FloatVector v, const Operands& scale_and_bias) const {
    v = hn::MulAdd(clamps ? hn::Clamp(v, lowest, highest) : v, scale_and_bias.first,
                   scale_and_bias.second);
    // Rounding to bytes saturates only what fits 32 bits.
    if constexpr (sizeof(Out) == 1)
      v = hn::Clamp(hn::IfThenZeroElse(hn::IsNaN(v), v), all(-256), all(256));
    return v;
  }
};

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
