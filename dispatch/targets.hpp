// Chooses the target of a plan.
#pragma once

#include "dispatch/schedule/tuning.hpp"
#include "respool/status.hpp"
#include "respool/target.hpp"

namespace respool {

struct TargetChoice {
  Target target = Target::scalar;
  const char* reason = "";
  Machine machine{};
};

Status choose_target(Target wanted, TargetChoice& choice);

}  // namespace respool
