// A Target is an instruction set that respool has kernels for.
#pragma once

#include "respool/export.h"
#include "respool/list.hpp"

namespace respool {

enum class Target {
  automatic,  // The environment's RESPOOL_TARGET if it is set, else the best of targets().
  scalar,
  sse4,
  avx2,
  avx512,
  avx512vbmi,
  neon,
  wasm,
};

// What this build can run on this CPU, best first. The last is always `scalar`.
[[nodiscard]] RESPOOL_API List<Target> targets() noexcept;

}  // namespace respool
