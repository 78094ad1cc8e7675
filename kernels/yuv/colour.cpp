// Columns lie in lanes, and are contiguous in the destination. The sources have a spare vector
// after each row, so only the stores need to mind where a row ends.
#include "kernels/yuv/colour.hpp"

#include "kernels/simd/folds.hpp"
#include "kernels/simd/map.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::yuv::RESPOOL_TARGET {
namespace {

template <bool kInterleaved>
HWY_INLINE FloatVector load_chroma(const float* row, std::int64_t x) {
  const Floats d;
  if (!kInterleaved) return hn::LoadU(d, row + x);
  return hn::ConcatEven(d, hn::LoadU(d, row + 2 * x + kWidth), hn::LoadU(d, row + 2 * x));
}

template <class Out, bool kInterleaved>
void colour(const Block& given, const Colour& given_params) {
  const Block block = given;
  const Colour params = given_params;
  const ColourMatrix& matrix = params.matrix;
  const auto finish = Affine<Out>::of({.clamp = true, .lowest = 0, .highest = 255});
  for (std::int64_t y = 0; y < block.rows.count; ++y) {
    const std::int64_t chroma_row =
        y * block.rows.src_stride / std::int64_t{sizeof(float)} * params.chroma_step;
    const float* lumas = elements<float>(block.src + y * block.rows.src_stride);
    for_each_plain_piece(Floats{}, block.columns.count, [&]<class Piece>(Piece piece) RESPOOL_BODY {
      FloatVector colours[3][Piece::kVectors];
      unrolled<Piece::kVectors>([&](int i) RESPOOL_BODY {
        const std::int64_t x = piece.at(i);
        const auto luma = add_product(all(matrix.luma_offset), hn::LoadU(Floats{}, lumas + x),
                                      all(matrix.luma_gain));
        const auto u =
            hn::Sub(load_chroma<kInterleaved>(params.u + chroma_row, x), all(matrix.neutral));
        const auto v =
            hn::Sub(load_chroma<kInterleaved>(params.v + chroma_row, x), all(matrix.neutral));
        colours[0][i] = add_product(luma, v, all(matrix.red_from_v));
        colours[1][i] = add_product(add_product(luma, u, all(matrix.green_from_u)), v,
                                    all(matrix.green_from_v));
        colours[2][i] = add_product(luma, u, all(matrix.blue_from_u));
      });
      unrolled<3>([&](int c) RESPOOL_BODY {
        const Operands factors{all(params.scales[c]), all(params.biases[c])};
        unrolled<Piece::kVectors>(
            [&](int i) RESPOOL_BODY { colours[c][i] = finish(colours[c][i], factors); });
        std::byte* dst = block.dst + y * block.rows.dst_stride + c * block.planes.dst_stride;
        store_results<Out>(piece, colours[c], dst);
        if (params.write_ahead != 0) prefetch_piece<Out>(Floats{}, piece, dst, params.write_ahead);
      });
    });
  }
}

}  // namespace

Kernel<Colour> find(const Colour& params) {
  return find_typed<Colour>(
      {DataType::float32, params.dst_type}, [&]<class, class Out>() -> Kernel<Colour> {
        return params.chroma_step == 2 ? colour<Out, true> : colour<Out, false>;
      });
}

}  // namespace respool::yuv::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
