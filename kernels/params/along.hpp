// Interpolation within rows of float32 or float64: one load and one permute for each tap.
#pragma once

#include "kernels/params/steps.hpp"

namespace respool {

struct Along : Permutation {
  bool precise = false;
};

}  // namespace respool
