// Each element to another type.
#pragma once

#include "kernels/kernel.hpp"

namespace respool {

struct Convert : Conversion {};

}  // namespace respool
