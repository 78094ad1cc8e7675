// All that the library takes from a compiler beyond standard C++. Each extension has a portable
// branch, which RESPOOL_PORTABLE selects on any compiler.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

// The build turns these modes off after a host's own flags. This catches one that came later still.
#if defined(__FAST_MATH__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__) || \
    defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) ||                     \
    defined(__NO_SIGNED_ZEROS__) || defined(_M_FP_FAST)
#error "Fast math would change respool's answers. End its flags with -fno-fast-math or /fp:precise."
#endif

#if (defined(__GNUC__) || defined(__clang__)) && !defined(RESPOOL_PORTABLE)
#define RESPOOL_GNU 1
#else
#define RESPOOL_GNU 0
#endif

#if !RESPOOL_GNU
#if defined(_MSC_VER) && !defined(__clang__)
// Unlike __forceinline, the attribute can also mark a lambda.
#define RESPOOL_ALWAYS_INLINE [[msvc::forceinline]]
#define RESPOOL_NOINLINE [[msvc::noinline]]
#else
#define RESPOOL_ALWAYS_INLINE
#define RESPOOL_NOINLINE
#endif
#define RESPOOL_COLD
#define RESPOOL_PRINTF(...)
#else
#define RESPOOL_ALWAYS_INLINE __attribute__((always_inline))
#define RESPOOL_NOINLINE __attribute__((noinline))
#define RESPOOL_COLD [[gnu::cold]]
#if defined(__clang__)
#define RESPOOL_PRINTF(...) [[gnu::format(printf, __VA_ARGS__)]]
#else
// On Windows, GCC's plain `printf` is a dialect without %zu.
#define RESPOOL_PRINTF(...) [[gnu::format(gnu_printf, __VA_ARGS__)]]
#endif
#endif

// MSVC's runtime has no division for the built-in type, even where Clang has the type.
#if RESPOOL_GNU && defined(__SIZEOF_INT128__) && !defined(_MSC_VER)
namespace respool {
__extension__ using Int128 = __int128;
}
#else
#include "tables/two_words.hpp"
namespace respool {
using Int128 = TwoWords;
}
#endif

namespace respool {

// `kLocality` is 3 for the first-level cache, and 2 for the second.
template <int kLocality>
RESPOOL_ALWAYS_INLINE inline void prefetch_line([[maybe_unused]] const void* address) {
#if RESPOOL_GNU
  __builtin_prefetch(address, 0, kLocality);
#endif
}

// The same address, whose origin the optimiser no longer knows.
template <class T>
RESPOOL_ALWAYS_INLINE inline T* opaque(T* address) {
#if RESPOOL_GNU
  asm("" : "+r"(address));
#endif
  return address;
}

// Keeps a vector in a register. On x86, GCC would otherwise load it again for each use.
template <class T>
RESPOOL_ALWAYS_INLINE inline void hold_in_register([[maybe_unused]] T& vector) {
#if RESPOOL_GNU && !defined(__clang__) && defined(__x86_64__)
  asm("" : "+v"(vector));
#endif
}

// a * b + c, rounded once.
inline float fused_multiply_add(float a, float b, float c) {
#if RESPOOL_GNU && !defined(_WIN32) && !defined(__wasm__)
  return std::fma(a, b, c);
#else
  // MinGW's own rounds twice. An inexact sum that is made odd lies on no tie of float32's.
  const double product = double{a} * b;
  const double sum = product + c;
  const double from_c = sum - product;
  const double error = (product - (sum - from_c)) + (c - from_c);
  const auto bits = std::bit_cast<std::uint64_t>(sum);
  if (!(std::fabs(error) > 0) || bits % 2 != 0) return static_cast<float>(sum);
  return static_cast<float>(std::bit_cast<double>((error > 0) == (sum > 0) ? bits + 1 : bits - 1));
#endif
}

}  // namespace respool
