// The loop is that of kernels/simd/patch_bands.hpp, which filters share.
#include "kernels/pool/planes_any_stride.hpp"

#include "kernels/pool/folds_simd.hpp"
#include "kernels/simd/patch_bands.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::pool::RESPOOL_TARGET {
namespace {

template <class Fold, class In, class Out>
void planes_any_stride(const Block& block, const PlanesAnyStride& params) {
  // Only a pass that does a whole pool by a common fold is worth a loop for each usual count of
  // taps.
  if constexpr (std::is_same_v<In, Out> && !kIsBulky<Fold>) {
    fold_bands<Loaded<In>, Out, 3, 4, 5>(fold_for<Fold>(params), block, params.fold);
  } else {
    fold_bands<In, Out>(fold_for<Fold>(params), block, params.fold);
  }
}

}  // namespace

Kernel<PlanesAnyStride> find(const PlanesAnyStride& params) {
  return find_pooling(params, []<class Fold, class In, class Out>() {
    return planes_any_stride<WalkedFold<Fold>, In, Out>;
  });
}

}  // namespace respool::pool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
