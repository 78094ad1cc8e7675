// What a pool does to each sum after its last fold, where the fold itself could not:
//
//   Finish::root         out = sum ^ (1 / p)
//   Finish::divide       out = round(sum / divisor)
//   Finish::requantize   out = round((sum - offset) * x_scale / (y_scale * divisor)) + y_zero_point
//
// The first ends an Lp norm, and the others an average of integers.
#pragma once

#include <algorithm>
#include <limits>

#include "kernels/finders.hpp"
#include "tables/problem.hpp"
#include "tables/types.hpp"

namespace respool::pool {

// The sums of powers whose root is an accurate norm. For any other but zero and NaN, a kernel
// writes zero and raises the underflow flag. A power that underflows to zero raises it too.
struct TrustedSums {
  double least = 0;
  double greatest = std::numeric_limits<double>::infinity();
};

struct Finishing : Conversion {
  Finish finish = Finish::root;

  // Finish::root.
  double power = 1;
  TrustedSums trusted{};

  // Finish::divide and Finish::requantize. `offset` is what the input's zero point has added to a
  // sum. If the tables are set, they have a factor of `offset` and `divisor` for each column.
  Quantization quantization{};
  double offset = 0;
  double divisor = 1;
  const float* counts = nullptr;
  const float* divisors = nullptr;
  const float* reciprocals = nullptr;  // Of the divisors.

  // Sums of a few bytes come in 16 bits. Only their blocks have planes.
  static constexpr bool takes(const Vectors& /*vectors*/, DataType src, DataType dst) {
    if (src == DataType::int16) return is_8_bit_integer(dst);
    if (src == DataType::int32) return is_16_bit_integer(dst);
    return src == DataType::float32 ? fits_float32(dst) : src == DataType::float64 && dst == src;
  }
};

// What Finish::requantize multiplies a sum by.
inline float multiplier(const Quantization& q, double divisor) {
  return static_cast<float>(
      std::min<double>(q.x_scale / (q.y_scale * divisor), std::numeric_limits<float>::max()));
}

RESPOOL_VECTOR_KERNELS(Finishing)
RESPOOL_SCALAR_KERNELS(Finishing)

}  // namespace respool::pool
