// Nearest within rows.
#include "kernels/params/shuffle.hpp"
#include "kernels/vector/permute.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {

Kernel<Shuffle> find(const Shuffle& params) {
  const StepFormat& format = params.steps.format;
  if (format.lane_bytes == 1) {
    return permute<OneRow<std::uint8_t, (kTarget.byte_window > kBlockBytes)>, kPicks>;
  }
  if (format.window_bytes > kBlockBytes) return permute<OneRow<std::uint32_t, true>, kPicks>;
  return permute<OneRow<std::uint32_t, false>, kPicks>;
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
