#include "dispatch/targets.hpp"

#include <hwy/detect_targets.h>

#include <array>
#include <cstdio>
#include <cstdlib>

#include "dispatch/x86.hpp"
#include "tables/checks.hpp"

namespace respool {

// Each is defined by kernels/vector/, if the build compiles that target.
#define RESPOOL_DECLARE_TARGET(target) \
  namespace target {                   \
  const KernelSet& kernel_set();       \
  }
RESPOOL_DECLARE_TARGET(avx512vbmi)
RESPOOL_DECLARE_TARGET(avx512)
RESPOOL_DECLARE_TARGET(avx2)
RESPOOL_DECLARE_TARGET(sse4)
RESPOOL_DECLARE_TARGET(neon)
RESPOOL_DECLARE_TARGET(wasm)

namespace {

struct Compiled {
  Target target;
  std::int64_t highway_bit;
  const KernelSet& (*kernel_set)();
};

const KernelSet& no_vector_kernels() {
  static constexpr KernelSet kNone{};
  return kNone;
}

// Best first.
constexpr std::array kCompiled{
#ifdef RESPOOL_HAS_AVX512VBMI
    Compiled{Target::avx512vbmi, HWY_AVX3_DL, avx512vbmi::kernel_set},
#endif
#ifdef RESPOOL_HAS_AVX512
    Compiled{Target::avx512, HWY_AVX3, avx512::kernel_set},
#endif
#ifdef RESPOOL_HAS_AVX2
    Compiled{Target::avx2, HWY_AVX2, avx2::kernel_set},
#endif
#ifdef RESPOOL_HAS_SSE4
    Compiled{Target::sse4, HWY_SSE4, sse4::kernel_set},
#endif
#ifdef RESPOOL_HAS_NEON
    Compiled{Target::neon, 0, neon::kernel_set},  // Every 64-bit Arm CPU has it.
#endif
#ifdef RESPOOL_HAS_WASM
    Compiled{Target::wasm, 0, wasm::kernel_set},  // An engine without SIMD refuses the module.
#endif
    Compiled{Target::scalar, 0, no_vector_kernels}};

bool runs_here(const Compiled& compiled) {
  return (x86_cpu().highway_targets & compiled.highway_bit) == compiled.highway_bit;
}

Machine machine_here(Target target) {
  return x86_cpu().is_amd ? on_amd(machine_of(target)) : machine_of(target);
}

Status refuse(const char* source, Target wanted) {
  std::array<char, 80> available{};
  std::size_t used = 0;
  for (const Target target : targets()) {
    used += std::snprintf(available.data() + used, available.size() - used, "%s%s",
                          used == 0 ? "" : ", ", name(target));
  }
  return unsupported("%s is %s, but this CPU and build offer only %s", source, name(wanted),
                     available.data());
}

}  // namespace

List<Target> targets() noexcept {
  List<Target> list;
  for (const Compiled& compiled : kCompiled) {
    if (runs_here(compiled)) list.push_back(compiled.target);
  }
  return list;
}

Status choose_target(Target wanted, TargetChoice& choice) {
  RESPOOL_TRY(check_enum("target", wanted));
  const char* source = "target";
  const char* reason = "as requested";
  const char* variable = wanted == Target::automatic ? std::getenv("RESPOOL_TARGET") : nullptr;
  if (variable != nullptr && *variable != '\0') {
    const Result<Target> parsed = parse<Target>(variable);
    if (!parsed) return invalid("RESPOOL_TARGET: %s", parsed.status().message());
    wanted = *parsed;
    source = "the target in RESPOOL_TARGET";
    reason = "from RESPOOL_TARGET";
  }
  if (wanted == Target::automatic) reason = "the best on this CPU";
  for (const Compiled& compiled : kCompiled) {
    if ((wanted == Target::automatic || wanted == compiled.target) && runs_here(compiled)) {
      choice = {compiled.target, &compiled.kernel_set(), reason, machine_here(compiled.target)};
      return {};
    }
  }
  return refuse(source, wanted);
}

}  // namespace respool
