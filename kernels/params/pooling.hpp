// What the parameters of the pooling kernels share.
#pragma once

#include "kernels/kernel.hpp"

namespace respool {

// How the taps of a window become one value.
enum class Combine {
  sum,
  power_sum,       // Of |x| to the power.
  max,             // Keeps a NaN.
  max_of_numbers,  // The CPU's plain maximum, which may drop one.
};

struct Pooling : Conversion {
  Combine combine = Combine::sum;
  bool mean = false;  // Whether a sum is divided by its window's divisor.
  double power = 1;

  [[nodiscard]] bool is_max() const {
    return combine == Combine::max || combine == Combine::max_of_numbers;
  }
  // What the sum over a window is multiplied by.
  [[nodiscard]] float scale(double divisor) const {
    if (!mean) return 1;
    return divisor == 0 ? 0 : 1 / static_cast<float>(divisor);
  }
  [[nodiscard]] float scale(const Window& window, const Block& block) const {
    return scale(static_cast<double>(window.divisor) * block.divisor);
  }
};

}  // namespace respool
