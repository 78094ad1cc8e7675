// What the scalar folds do with each term, and with each result.
#pragma once

#include <type_traits>

#include "kernels/common/scalar_loops.hpp"
#include "kernels/pool/pool.hpp"
#include "tables/float_guard.hpp"

namespace respool::pool::scalar {

template <class Work>
Work as_term(const Pooling& params, Work value) {
  if (params.combine != Combine::power_sum) return value;
  if (params.power == 1) return std::fabs(value);
  if (params.power == 2) return value * value;
  const auto term =
      static_cast<Work>(std::pow(static_cast<double>(std::fabs(value)), params.power));
  // Not every C library's pow raises the flag itself.
  if (term == 0 && value != 0) FloatGuard::raise(FloatFlag::underflow);
  return term;
}

template <class Work>
Work finish_sum(const Pooling& params, Work sum, double divisor) {
  if constexpr (std::is_same_v<Work, float>) return sum * params.scale(divisor);
  return params.mean && divisor > 0 ? sum / static_cast<Work>(divisor) : sum;
}

// A maximum and its position.
template <class Work, class Position>
struct Winner {
  // Unsigned, so that a negative position loses every tie, and adding to junk cannot overflow.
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

}  // namespace respool::pool::scalar
