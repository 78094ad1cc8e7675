// The plain C++ kernels. They take any type and any strides, and define the bits that the vector
// kernels reproduce. There are none for the shapes that are only quicker ways to fold across.
#pragma once

#include "kernels/kernel.hpp"

namespace respool::scalar {

const KernelSet& kernel_set();

Kernel find_fold(const Setup& setup);

}  // namespace respool::scalar
