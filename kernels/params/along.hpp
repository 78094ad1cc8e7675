// Interpolation within rows of float32: one load and one permute for each tap.
#pragma once

#include "kernels/params/steps.hpp"

namespace respool {

struct Along : Permutation {
  bool streams_dst = false;  // Whether the destination is worth prefetching.
};

}  // namespace respool
