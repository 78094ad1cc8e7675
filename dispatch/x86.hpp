// What an x86 CPU offers. It is asked once, since CPUID traps in a virtual machine.
#pragma once

#include <cstdint>

namespace respool {

// The instruction sets of the x86 targets. Each includes those before it.
enum class X86Level : std::uint8_t { none, sse4, avx2, avx512, avx512vbmi };

struct X86Cpu {
  X86Level level = X86Level::none;
  bool is_amd = false;
};

// Any other CPU has the defaults.
const X86Cpu& x86_cpu();

// Waits for the stores that passed the caches, which another thread might otherwise miss.
void finish_uncached_stores();

}  // namespace respool
