// From a Target to the `find` that a kernel's file defines for it.
#pragma once

#include <concepts>

#include "kernels/finders.hpp"

namespace respool {

// Those of a struct that the parameters extend do not count.
template <class Params>
concept HasScalarKernels = requires(const Params& params) {
  { find_on(On<Target::scalar>{}, params) } -> std::same_as<Kernel<Params>>;
};

// Null if the build lacks the target, or the target lacks the kernel.
template <class Params>
Kernel<Params> find_kernel(Target target, [[maybe_unused]] const Params& params) {
#ifdef RESPOOL_HAS_AVX512VBMI
  if constexpr (requires { find_on(On<Target::avx512vbmi>{}, params); }) {
    if (target == Target::avx512vbmi) return find_on(On<Target::avx512vbmi>{}, params);
  }
#endif
#ifdef RESPOOL_HAS_AVX512
  if (target == Target::avx512 || target == Target::avx512vbmi) {
    return find_on(On<Target::avx512>{}, params);
  }
#endif
#ifdef RESPOOL_HAS_AVX2
  if (target == Target::avx2) return find_on(On<Target::avx2>{}, params);
#endif
#ifdef RESPOOL_HAS_SSE4
  if (target == Target::sse4) return find_on(On<Target::sse4>{}, params);
#endif
#ifdef RESPOOL_HAS_NEON
  if (target == Target::neon) return find_on(On<Target::neon>{}, params);
#endif
#ifdef RESPOOL_HAS_WASM
  if (target == Target::wasm) return find_on(On<Target::wasm>{}, params);
#endif
  if constexpr (HasScalarKernels<Params>) {
    if (target == Target::scalar) return find_on(On<Target::scalar>{}, params);
  }
  return nullptr;
}

}  // namespace respool
