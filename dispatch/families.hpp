// The one place that knows all the families of passes.
#pragma once

#include "dispatch/schedule/pass.hpp"

namespace respool {

// The family that computes the problem's fold, followed by the kinds that finish it and move it.
// The problem is that of an operator which this build has.
const Family& family_of(const Problem& problem);

// The move family alone, which is enough to copy or to fill.
const Family& moves_alone();

}  // namespace respool
