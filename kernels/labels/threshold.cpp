// Rows are contiguous on both sides. Four vectors of comparisons are packed into one of bytes.
#include "kernels/labels/threshold.hpp"

#include "kernels/simd/map.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::labels::RESPOOL_TARGET {
namespace {

void threshold(const Block& block, const Threshold& params) {
  const FloatVector limit = all(params.threshold);
  map<float, std::uint8_t>(block, [&](FloatVector v) RESPOOL_BODY {
    return hn::IfThenElseZero(hn::Gt(v, limit), all(1));
  });
}

}  // namespace

Kernel<Threshold> find(const Threshold& params) {
  return Threshold::takes(kTarget, params.src_type) ? threshold : nullptr;
}

}  // namespace respool::labels::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
