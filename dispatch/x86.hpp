// What an x86 CPU offers. It is asked once, since CPUID traps in a virtual machine.
#pragma once

#include <cstdint>

namespace respool {

struct X86Cpu {
  std::int64_t highway_targets = 0;
  bool is_amd = false;
};

// All zero on any other CPU.
const X86Cpu& x86_cpu();

// Waits for the stores that passed the caches, which another thread might otherwise miss.
void finish_uncached_stores();

}  // namespace respool
