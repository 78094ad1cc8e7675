// Interpolation across rows, in float32.
#include "kernels/vector/across.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

template <class In, class Out>
void weigh(const Block& given, const Setup& setup) {
  // Copies, since a store through std::byte could alias the originals.
  const Block block = given;
  const Filter filter = *setup.filter;
  for (std::int64_t j = 0; j < block.rows.count; ++j) {
    fold_row<In, Out>(Floats{}, Weigh{}, filter_taps(block, filter, j),
                      block.dst + j * block.rows.dst_stride, block.columns.count);
  }
}

}  // namespace
}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();

respool::Kernel respool::RESPOOL_TARGET::find_weigh(const Setup& setup) {
  return find_conversion<AllTypes, AllTypes>(setup,
                                             []<class In, class Out>() { return weigh<In, Out>; });
}
