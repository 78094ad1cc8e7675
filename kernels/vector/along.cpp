// Interpolation within rows.
#include "kernels/params/along.hpp"
#include "kernels/vector/permute.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

template <class Format>
Kernel<Along> find_weighted(int taps) {
  switch (taps) {
    case 2:
      return permute<Format, 2>;
    case 3:
      return permute<Format, 3>;
    case 4:
      return permute<Format, 4>;
    default:
      return permute<Format, kAnyTaps>;
  }
}

}  // namespace

Kernel<Along> find(const Along& params) {
#if HWY_TARGET == HWY_AVX2
  if (params.steps.format.vector_bytes < kVectorBytes) {
    return find_weighted<TwoRows<>>(params.steps.taps);
  }
#endif
  return find_weighted<OneRow<std::uint32_t, (kVectorBytes > 2 * kBlockBytes)>>(params.steps.taps);
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
