// The loop is the one that pooling shares, in simd/patch_bands.hpp.
#include "kernels/filter/planes_rows.hpp"

#include "kernels/simd/patch_bands.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::filter::RESPOOL_TARGET {
namespace {

template <class In, class Out>
void planes_rows(const Block& block, const PlanesRows& params) {
  // Only the types of pictures are worth a loop for each usual count of taps.
  if constexpr (std::is_same_v<In, Out> &&
                (std::is_same_v<In, float> || std::is_same_v<In, std::uint16_t>)) {
    fold_bands<In, Out, 2, 3, 4>(Weighted{}, block, params.fold);
  } else {
    fold_bands<In, Out>(Weighted{}, block, params.fold);
  }
}

}  // namespace

Kernel<PlanesRows> find(const PlanesRows& params) {
  return find_typed<PlanesRows>(params, []<class In, class Out>() { return planes_rows<In, Out>; });
}

}  // namespace respool::filter::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
