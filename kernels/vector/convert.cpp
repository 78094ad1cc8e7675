// Each element to another type.
#include "kernels/params/convert.hpp"
#include "kernels/vector/map.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

template <class In, class Out>
void convert(const Block& block, const Convert& /*params*/) {
  map<In, Out>(block, [](FloatVector v) RESPOOL_BODY { return v; });
}

}  // namespace

Kernel<Convert> find(const Convert& params) {
  return find_conversion<AllTypes, AllTypes>(
      params, []<class In, class Out>() { return convert<In, Out>; });
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
