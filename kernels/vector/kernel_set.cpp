#include "kernels/vector/vector.hpp"

#if HWY_TARGET == HWY_AVX3_DL

namespace respool::avx512 {
const KernelSet& kernel_set();
}

// This target adds only byte permutes and integer multiply-adds, so it shares its other kernels.
const respool::KernelSet& respool::RESPOOL_TARGET::kernel_set() {
  static const KernelSet kSet = [] {
    KernelSet set = avx512::kernel_set();
    std::get<Finder<Shuffle>>(set) = find;
    std::get<Finder<Regroup>>(set) = find;
    std::get<Finder<AlongBytes>>(set) = find;
    std::get<Finder<WeighBytes>>(set) = find;
    std::get<Finder<TurnBytes>>(set) = find;
    return set;
  }();
  return kSet;
}

#else

const respool::KernelSet& respool::RESPOOL_TARGET::kernel_set() {
#define RESPOOL_FINDER(Name) Finder<Name>{find},
  static constexpr KernelSet kSet{RESPOOL_KERNELS(RESPOOL_FINDER)};
  return kSet;
}

#endif
