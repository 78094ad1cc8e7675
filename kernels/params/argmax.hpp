// Maxima across rows that carry their positions.
#pragma once

#include "kernels/params/positions.hpp"

namespace respool {

struct Argmax : Conversion {
  const Windows* windows = nullptr;
  Positions positions{};
};

}  // namespace respool
