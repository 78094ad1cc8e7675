// Nearest within rows: one load and one permute for each vector. The rows may have picks too.
#pragma once

#include "kernels/params/steps.hpp"

namespace respool {

struct Shuffle : Permutation {};

}  // namespace respool
