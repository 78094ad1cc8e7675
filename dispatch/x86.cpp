#include "dispatch/x86.hpp"

#if (defined(__x86_64__) || defined(_M_X64)) && !defined(_M_ARM64EC)

#include <xmmintrin.h>

#include <algorithm>
#include <array>
#include <initializer_list>

#ifdef _MSC_VER
#include <intrin.h>
#else
#include <cpuid.h>
#endif

namespace respool {
namespace {

enum Register { eax, ebx, ecx, edx };

std::array<int, 4> cpuid(int leaf) {
  std::array<int, 4> registers{};
#ifdef _MSC_VER
  __cpuidex(registers.data(), leaf, 0);
#else
  __cpuid_count(leaf, 0, registers[eax], registers[ebx], registers[ecx], registers[edx]);
#endif
  return registers;
}

// Which registers the operating system saves. Only a CPU with OSXSAVE may be asked.
int saved_registers() {
#if defined(_MSC_VER) && !defined(__clang__)
  return static_cast<int>(_xgetbv(0));
#else
  // The intrinsic would need -mxsave.
  int low = 0;
  asm volatile("xgetbv" : "=a"(low) : "c"(0) : "edx");
  return low;
#endif
}

bool has_all(int word, std::initializer_list<int> bits) {
  return std::all_of(bits.begin(), bits.end(), [word](int bit) { return (word >> bit & 1) != 0; });
}

// Each level needs the features that Highway compiles its target with, less those for cryptography,
// which a compiler never uses unasked.
X86Level detect_level() {
  const int basic = cpuid(1)[ecx];
  // SSSE3, SSE4.1, SSE4.2 and POPCNT.
  if (!has_all(basic, {9, 19, 20, 23})) return X86Level::none;
  // FMA, OSXSAVE, AVX and F16C; then the XMM and YMM registers.
  if (!has_all(basic, {12, 27, 28, 29}) || !has_all(saved_registers(), {1, 2})) {
    return X86Level::sse4;
  }
  const std::array extended = cpuid(7);
  // BMI1, AVX2 and BMI2.
  if (!has_all(extended[ebx], {3, 5, 8})) return X86Level::sse4;
  // AVX-512 F, DQ, CD, BW and VL; then the mask and ZMM registers.
  if (!has_all(extended[ebx], {16, 17, 28, 30, 31}) || !has_all(saved_registers(), {5, 6, 7})) {
    return X86Level::avx2;
  }
  // VBMI, VBMI2, GFNI, VNNI, BITALG and VPOPCNTDQ. Highway shifts bytes with GFNI.
  return has_all(extended[ecx], {1, 6, 8, 11, 12, 14}) ? X86Level::avx512vbmi : X86Level::avx512;
}

}  // namespace

const X86Cpu& x86_cpu() {
  constexpr int kStartOfAuthenticAmd = 0x68747541;
  static const X86Cpu kCpu{detect_level(), cpuid(0)[ebx] == kStartOfAuthenticAmd};
  return kCpu;
}

void finish_uncached_stores() { _mm_sfence(); }

}  // namespace respool

#else

namespace respool {

const X86Cpu& x86_cpu() {
  static constexpr X86Cpu kNotX86;
  return kNotX86;
}

void finish_uncached_stores() {}

}  // namespace respool

#endif
