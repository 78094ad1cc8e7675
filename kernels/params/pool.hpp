// Pooling across rows: the rows are outputs, and each folds whole source rows, once for each
// outer tap.
#pragma once

#include "kernels/params/pooling.hpp"

namespace respool {

struct Pool : Pooling {
  const Windows* windows = nullptr;
};

}  // namespace respool
