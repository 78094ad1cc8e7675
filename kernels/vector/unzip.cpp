// Scaling RGB pixels on their way to planes.
#include "kernels/params/unzip.hpp"
#include "kernels/vector/map.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

// The source is in scratch, so a row shorter than a vector may be read past its end.
template <class Out>
void unzip(const Block& given, const Unzip& params) {
  constexpr int kChannels = kUnzippedChannels;
  const Block block = given;
  const auto apply = Affine<Out>::of(params.factors);
  Operands own[kChannels];
  for (int c = 0; c < kChannels; ++c) {
    own[c] = {all(params.factors.scales[c]), all(params.factors.biases[c])};
  }
  const auto unzip_piece = [&](auto piece) RESPOOL_BODY {
    FloatVector planes[kChannels][1];
    hn::LoadInterleaved3(Floats{}, elements<float>(block.src) + piece.at(0) * kChannels,
                         planes[0][0], planes[1][0], planes[2][0]);
    for (int c = 0; c < kChannels; ++c) {
      planes[c][0] = apply(planes[c][0], own[c]);
      store_results<Out>(piece, planes[c], block.dst + c * block.columns.dst_stride);
    }
  };
  const std::int64_t pixels = block.rows.count;
  if (pixels < kLanes<Floats>) return unzip_piece(Part<Floats>{pixels});
  for (std::int64_t x = 0; x < pixels; x += kLanes<Floats>) {
    unzip_piece(Whole<Floats, 1>{std::min(x, pixels - kLanes<Floats>)});
  }
}

}  // namespace

Kernel<Unzip> find(const Unzip& params) {
  return AllTypes::find(params.dst_type, []<class Out>() { return unzip<Out>; });
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
