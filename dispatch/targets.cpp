#include "dispatch/targets.hpp"

#include <hwy/targets.h>

#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <type_traits>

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
    Compiled{Target::scalar, 0, no_vector_kernels}};

#if HWY_ARCH_X86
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

bool runs_here([[maybe_unused]] const Compiled& compiled) {
#if HWY_ARCH_X86
  // Asked once, since CPUID traps in a virtual machine.
  static const std::int64_t kSupported = detect_targets();
  return (kSupported & compiled.highway_bit) == compiled.highway_bit;
#else
  return true;
#endif
}

Machine machine_here(Target target) {
#if HWY_ARCH_X86
  if (__builtin_cpu_is("amd")) return on_amd(machine_of(target));
#endif
  return machine_of(target);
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
