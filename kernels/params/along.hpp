// Interpolation within rows of float32: one load and one permute for each tap.
#pragma once

#include "kernels/params/steps.hpp"

namespace respool {

struct Along : Permutation {};

}  // namespace respool
