#include "dispatch/x86.hpp"

#include <hwy/cache_control.h>
#include <hwy/targets.h>

#include <array>
#include <atomic>
#include <initializer_list>
#include <type_traits>

#if HWY_ARCH_X86 && defined(_MSC_VER)
#include <intrin.h>
#elif HWY_ARCH_X86
#include <cpuid.h>
#include <immintrin.h>
#endif

namespace respool {
namespace {

#if HWY_ARCH_X86

enum Register { eax, ebx, ecx, edx };

std::array<int, 4> cpuid(int leaf) {
  std::array<int, 4> registers{};
  __cpuidex(registers.data(), leaf, 0);
  return registers;
}

#ifdef HWY_HEADER_ONLY

HWY_PUSH_ATTRIBUTES("xsave")
// Which registers the operating system saves.
int saved_registers() { return static_cast<int>(_xgetbv(0)); }
HWY_POP_ATTRIBUTES

bool has_all(int word, std::initializer_list<int> bits) {
  for (const int bit : bits) {
    if ((word >> bit & 1) == 0) return false;
  }
  return true;
}

// Each of Highway's targets needs the one before it, and these features besides.
std::int64_t detect_targets() {
  const int basic = cpuid(1)[ecx];
  // PCLMULQDQ, SSSE3, SSE4.1, SSE4.2 and AES.
  if (!has_all(basic, {1, 9, 19, 20, 25})) return 0;
  // FMA, OSXSAVE, AVX and F16C; then the XMM and YMM registers.
  if (!has_all(basic, {12, 27, 28, 29}) || !has_all(saved_registers(), {1, 2})) return HWY_SSE4;
  const std::array extended = cpuid(7);
  // BMI1, AVX2 and BMI2.
  if (!has_all(extended[ebx], {3, 5, 8})) return HWY_SSE4;
  // AVX-512 F, DQ, CD, BW and VL; then the mask and ZMM registers.
  if (!has_all(extended[ebx], {16, 17, 28, 30, 31}) || !has_all(saved_registers(), {5, 6, 7})) {
    return HWY_SSE4 | HWY_AVX2;
  }
  // VBMI, VBMI2, GFNI, VAES, VPCLMULQDQ, VNNI, BITALG and VPOPCNTDQ.
  const bool has_vbmi = has_all(extended[ecx], {1, 6, 8, 9, 10, 11, 12, 14});
  return HWY_SSE4 | HWY_AVX2 | HWY_AVX3 | (has_vbmi ? HWY_AVX3_DL : 0);
}

#else

// SupportedTargets() also points the whole process's dynamic dispatch at the CPU's best target,
// even one that the host disabled. ChosenTarget has no getter, so its one member is put back.
std::int64_t detect_targets() {
  using Mask = std::atomic<std::int64_t>;
  static_assert(std::is_standard_layout_v<hwy::ChosenTarget> &&
                sizeof(hwy::ChosenTarget) == sizeof(Mask));
  Mask& chosen = reinterpret_cast<Mask&>(hwy::GetChosenTarget());
  const std::int64_t hosts_choice = chosen;
  const std::int64_t supported = hwy::SupportedTargets();
  chosen = hosts_choice;
  return supported;
}

#endif

X86Cpu detect() {
  constexpr int kStartOfAuthenticAmd = 0x68747541;
  return {detect_targets(), cpuid(0)[ebx] == kStartOfAuthenticAmd};
}

#else

X86Cpu detect() { return {}; }

#endif

}  // namespace

const X86Cpu& x86_cpu() {
  static const X86Cpu kCpu = detect();
  return kCpu;
}

void finish_uncached_stores() { hwy::FlushStream(); }

}  // namespace respool
