#include "dispatch/targets.hpp"

#include <array>
#include <cstdio>
#include <cstdlib>

#include "dispatch/x86.hpp"
#include "tables/checks.hpp"

namespace respool {
namespace {

struct Compiled {
  Target target;
  X86Level needs;
};

// Best first.
constexpr std::array kCompiled{
#ifdef RESPOOL_HAS_AVX512VBMI
    Compiled{Target::avx512vbmi, X86Level::avx512vbmi},
#endif
#ifdef RESPOOL_HAS_AVX512
    Compiled{Target::avx512, X86Level::avx512},
#endif
#ifdef RESPOOL_HAS_AVX2
    Compiled{Target::avx2, X86Level::avx2},
#endif
#ifdef RESPOOL_HAS_SSE4
    Compiled{Target::sse4, X86Level::sse4},
#endif
#ifdef RESPOOL_HAS_NEON
    // Every 64-bit Arm CPU has it.
    Compiled{Target::neon, X86Level::none},
#endif
#ifdef RESPOOL_HAS_WASM
    // An engine without SIMD refuses the whole module.
    Compiled{Target::wasm, X86Level::none},
#endif
    Compiled{Target::scalar, X86Level::none}};

bool runs_here(const Compiled& compiled) { return x86_cpu().level >= compiled.needs; }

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
      choice = {compiled.target, reason, machine_here(compiled.target)};
      return {};
    }
  }
  return refuse(source, wanted);
}

}  // namespace respool
