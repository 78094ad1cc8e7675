// Lanes of 8 bytes: float64, and 64-bit integers for maxima.
#pragma once

#include "kernels/vector/ops.hpp"
#include "kernels/vector/pieces.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {

// `make.operator()<T>()` for the lanes that hold this type.
template <class Make>
auto find_wide_type(DataType type, Make make) {
  if (type == DataType::int64) return make.template operator()<std::int64_t>();
  if (type == DataType::uint64) return make.template operator()<std::uint64_t>();
  return make.template operator()<double>();
}

Kernel<Weigh> find_wide(const Weigh& params);
Kernel<Pool> find_wide(const Pool& params);
Kernel<Reduce> find_wide(const Reduce& params);
Kernel<Convert> find_wide(const Convert& params);
Kernel<Finishing> find_wide(const Finishing& params);

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
