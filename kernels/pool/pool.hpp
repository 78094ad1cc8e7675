// What the parameters of the pooling kernels share, and the rules that say which element types each
// target has kernels for.
#pragma once

#include "kernels/common/walk.hpp"
#include "kernels/finders.hpp"

namespace respool::pool {

// How the taps of a window become one value.
enum class Combine {
  sum,
  power_sum,       // The sum of |x| to the power.
  max,             // A NaN if any tap is one.
  max_of_numbers,  // The CPU's plain maximum, which may drop a NaN.
};

struct Pooling : Conversion {
  Combine combine = Combine::sum;
  bool mean = false;  // Whether a sum is divided by its window's divisor.
  double power = 1;

  [[nodiscard]] bool is_max() const {
    return combine == Combine::max || combine == Combine::max_of_numbers;
  }
  // What the sum over a window is multiplied by.
  [[nodiscard]] float scale(double divisor) const { return mean ? mean_factor(divisor) : 1; }
  [[nodiscard]] float scale(const Window& window, const Block& block) const {
    return scale(static_cast<double>(window.divisor) * block.divisor);
  }
};

// For a maximum with indices, each value in scratch has a position, which says where in its plane
// it was found. A position is an integer as wide as the value, in a second buffer of the same
// layout. It is negative for a window with no element.
struct Positions {
  // From a value to its position, in bytes. Zero on a side that has none.
  std::int64_t src = 0;
  std::int64_t dst = 0;
  // Whether a tie goes to the lower position, rather than to the earlier tap.
  bool break_ties = false;
};

// A sum of this many 16-bit samples fits int32.
inline constexpr std::int64_t kMostInt32Terms = 32768;

// Whether the type is computed in lanes of 8 bytes.
constexpr bool is_wide(DataType type) {
  return type == DataType::float64 || is_64_bit_integer(type);
}

// Whether a kernel can read `src` into lanes of this type, directly or through a Widener.
constexpr bool widens_to(DataType src, DataType lanes) {
  if (lanes == DataType::float32) return fits_float32(src);
  return lanes == DataType::float64 ? !is_64_bit_integer(src) : is_wide(lanes) && src == lanes;
}

// Whether lanes of 8 bytes can fold `src` into `dst`. Integers are only ever compared in them.
constexpr bool folds_in_wide_lanes(DataType src, DataType dst, Combine combine) {
  return is_wide(dst) && widens_to(src, dst) && (is_float(dst) || combine == Combine::max);
}

// These pools are rare and gain little from 64-byte vectors. So AVX-512 has no general kernels for
// them, and borrows AVX2's.
constexpr bool is_left_to_avx2(const Vectors& vectors, DataType src, DataType dst,
                               Combine combine) {
  return vectors.masks && (is_wide(dst) || src == DataType::int8 ||
                           (combine == Combine::power_sum && src != DataType::float32));
}

// The largest window on each axis for which one loop can take the mean of 16-bit integers.
inline constexpr int kLargestRoundedWindow = 5;

// The kernels that take a mean or a maximum over two axes at once keep their type.
constexpr bool pools_two_axes(const Vectors& vectors, DataType src, DataType dst, Combine combine) {
  if (!vectors.specialised || src != dst) return false;
  if (is_16_bit_integer(src)) return vectors.narrow_floats && combine == Combine::sum;
  return is_walked(vectors, src) && combine != Combine::power_sum;
}

}  // namespace respool::pool
