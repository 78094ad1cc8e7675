// One kernel class serves every operator: it plans for the shapes that it meets, and runs each
// plan on the session's tensors and threads.
#pragma once

#include "host.hpp"

namespace respool::ort {

// A registry with that kernel under each version of each known operator.
Ort::KernelRegistry make_kernel_registry();

}  // namespace respool::ort
