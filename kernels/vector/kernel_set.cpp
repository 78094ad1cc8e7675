#include "kernels/vector/vector.hpp"

namespace respool::RESPOOL_TARGET {
namespace {

Kernel find(const Setup& setup) {
  const bool moves_bits = setup.shape == Shape::copy || setup.shape == Shape::transpose ||
                          setup.shape == Shape::shuffle;
  if (setup.precise && !moves_bits) return nullptr;
  switch (setup.shape) {
    case Shape::across:
      if (setup.op != Op::weigh) return find_pool(setup);
      if (const Kernel kernel = find_fixed_point(setup)) return kernel;
      return find_weigh(setup);
    case Shape::pairs:
      return find_pairs(setup);
    case Shape::sliding:
      return find_sliding(setup);
    case Shape::argmax:
    case Shape::indices:
      return find_argmax(setup);
    case Shape::along:
    case Shape::shuffle:
      return find_permute(setup);
    case Shape::stepped:
      return find_stepped(setup);
    case Shape::reduce:
    case Shape::find_nan:
      return find_reduce(setup);
    case Shape::copy:
      return find_copy(setup);
    case Shape::transpose:
      return find_transpose(setup);
    case Shape::map:
    case Shape::unzip:
      return find_map(setup);
  }
  return nullptr;
}

}  // namespace

const KernelSet& kernel_set() {
  static constexpr KernelSet kSet{kLanes<Bytes>, kByteWindow, find};
  return kSet;
}

}  // namespace respool::RESPOOL_TARGET
