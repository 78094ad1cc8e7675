// What the scalar folds do with each term, and with each result.
#pragma once

#include <type_traits>

#include "kernels/params/pooling.hpp"
#include "kernels/scalar/elements.hpp"

namespace respool::scalar {

template <class Work>
constexpr Work kLowest = std::is_integral_v<Work> ? std::numeric_limits<Work>::lowest()
                                                  : -std::numeric_limits<Work>::infinity();

template <class Work>
bool beats(Work value, Work best) {
  return !std::isnan(best) && !(value <= best);
}

// Only float32 is fused: not every C library has an exact fused multiply-add for float64.
template <class Work>
Work add_product(Work sum, Work value, Work weight) {
  if constexpr (std::is_same_v<Work, float>) return fused_multiply_add(value, weight, sum);
  return sum + value * weight;
}

template <class Work>
Work as_term(const Pooling& params, Work value) {
  if (params.combine != Combine::power_sum) return value;
  if (params.power == 1) return std::fabs(value);
  if (params.power == 2) return value * value;
  return static_cast<Work>(std::pow(static_cast<double>(std::fabs(value)), params.power));
}

template <class Work>
Work finish_sum(const Pooling& params, Work sum, double divisor) {
  if constexpr (std::is_same_v<Work, float>) return sum * params.scale(divisor);
  return params.mean && divisor > 0 ? sum / static_cast<Work>(divisor) : sum;
}

// A maximum and its position.
template <class Work, class Position>
struct Winner {
  // Unsigned, since spare lanes of scratch hold anything.
  using Bits = std::make_unsigned_t<Position>;
  Work value = kLowest<Work>;
  Bits where = static_cast<Bits>(std::numeric_limits<Position>::lowest());

  // If `carried` is set, the element has a position of its own that many bytes on.
  static Winner read(DataType type, const std::byte* from, std::int64_t position,
                     std::int64_t carried) {
    const Bits own = carried != 0 ? scalar::read<Bits>(from + carried) : 0;
    return {load<Work>(type, from), static_cast<Bits>(own + static_cast<Bits>(position))};
  }
  void write(std::byte* to, std::int64_t to_position) const {
    scalar::write(to, value);
    scalar::write(to + to_position, where);
  }
  [[nodiscard]] bool beats(const Winner& other, bool break_ties) const {
    return scalar::beats(value, other.value) ||
           (break_ties && where < other.where && !scalar::beats(other.value, value));
  }
};

}  // namespace respool::scalar
