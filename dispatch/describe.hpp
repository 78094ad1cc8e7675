// A plan in words.
#pragma once

#include <span>

#include "dispatch/program.hpp"
#include "dispatch/targets.hpp"

namespace respool {

// Such as "avx2 (the best on this CPU): along axis 3, across axis 2; 128 tiles". Cut to fit.
// `otherwise` stands for the passes if there are no programs.
void describe(const TargetChoice& choice, const Program* programs, const char* otherwise,
              std::span<char> text);

}  // namespace respool
