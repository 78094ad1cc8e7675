// Each element to another type.
#include "kernels/params/convert.hpp"
#include "kernels/vector/map.hpp"
#include "kernels/vector/wide.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

template <class In, class Out>
void convert(const Block& block, const Convert& /*params*/) {
  map<In, Out>(block, [](FloatVector v) RESPOOL_BODY { return v; });
}

}  // namespace

Kernel<Convert> find(const Convert& params) {
  if (params.precise) return find_wide(params);
  const auto make = []<class In, class Out>() { return convert<In, Out>; };
  const Kernel<Convert> usual = find_conversion<AllTypes, AllTypes>(params, make);
  return usual != nullptr ? usual : find_conversion<ShortTypes, ShortTypes>(params, make);
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
