// Highway, as the kernels use it: its headers alone, for the one target that the build names in
// HWY_BASELINE_TARGETS. Include this before any of Highway's own headers.
#pragma once

// A host may link another version of Highway, compiled with other flags. In a namespace of their
// own, our inline functions can neither replace the host's nor be replaced by them.
#define hwy respool_hwy

#define HWY_HEADER_ONLY
#define HWY_COMPILE_ONLY_STATIC
// No kernel uses these instructions, and virtual CPUs often lack them.
#define HWY_DISABLE_PCLMUL_AES

#include <hwy/base.h>

#include <cstdio>
#include <cstdlib>

#if HWY_MAJOR * 100 + HWY_MINOR < 102
#error "respool needs Highway 1.2 or later. Set RESPOOL_HIGHWAY_INCLUDE_DIR to its headers."
#elif HWY_VERSION_LT(1, 3)
// The assertions of an unoptimised build call this, and only later versions define it in a header.
inline void hwy::Abort(const char* file, int line, const char* /*format*/, ...) {
  std::fprintf(stderr, "Highway's assertion at %s:%d failed.\n", file, line);
  std::abort();
}
#elif HWY_VERSION_LT(1, 4) && HWY_ARCH_X86 && HWY_COMPILER_CLANG >= 2200
// Highway 1.3 asks every Clang since 18 for the feature evex512, which Clang 22 no longer knows.
#undef HWY_COMPILER_CLANG
#define HWY_COMPILER_CLANG 1700
#endif

#include <hwy/highway.h>
