// Nearest within rows: one load and one permute for each vector. Other loops may have picks too.
#pragma once

#include "kernels/params/steps.hpp"

namespace respool {

struct Shuffle : Permutation {};

}  // namespace respool
