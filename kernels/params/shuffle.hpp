// Nearest within rows: one load and one permute for each vector. Other loops may have picks too.
#pragma once

#include "kernels/params/steps.hpp"

namespace respool {

struct Shuffle : Permutation {
  // A window, or a whole source row if that is shorter. Only a target with masks may need that.
  std::int64_t loaded_bytes = 0;
};

}  // namespace respool
