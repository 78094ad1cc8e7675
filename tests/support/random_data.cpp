#include <cmath>
#include <limits>

#include "tests/support/generate.hpp"

namespace respool::test {
namespace {

void fill_with_bits(Random& r, Tensor& data) {
  const unsigned mask = data.type == DataType::boolean ? 1 : 0xFF;
  for (std::byte& byte : data.bytes) byte = static_cast<std::byte>(r.bits() & mask);
}

// Both ends of the range make overshoot, a few levels make ties, and one makes drift visible.
void fill_with_numbers(Random& r, Tensor& data) {
  const bool is_float = oracle::is_float(data.type);
  const double top = is_float ? r.pick({1.0, 1.0, 0.01, 500.0}) : oracle::highest(data.type);
  double least = is_float ? -top : oracle::lowest(data.type);
  double greatest = top;
  if (r.one_in(5)) (r.one_in(2) ? least : greatest) = (least + greatest) / 2;
  if (r.one_in(12)) least = greatest = r.real(least, greatest);
  const std::int64_t levels = r.pick({0, 0, 0, 0, 1, 2, 4});
  for (std::int64_t i = 0, n = data.size(); i < n; ++i) {
    const double fraction =
        levels == 0 ? r.real(0, 1)
                    : static_cast<double>(r.between(0, levels)) / static_cast<double>(levels);
    const double value = least + (greatest - least) * fraction;
    data.set(i, value == 0 && r.one_in(2) ? -0.0 : value);
  }
}

// Moves stretches of the data anywhere in the type's range, where their powers overflow or
// underflow, and zeroes others.
void spread_magnitudes(Random& r, Tensor& data) {
  const int reach = data.type == DataType::float64   ? 1050
                    : data.type == DataType::float16 ? 16
                                                     : 135;
  const std::int64_t stretch = r.pick({1, 7, 300, 1000000});
  int exponent = 0;
  bool zeroes = false;
  for (std::int64_t i = 0, n = data.size(); i < n; ++i) {
    if (i % stretch == 0) {
      exponent = r.one_in(4) ? 0 : static_cast<int>(r.between(-reach, reach));
      zeroes = r.one_in(4);
    }
    data.set(i, zeroes ? 0 : std::ldexp(data.get(i), exponent));
  }
}

// Few enough that a NaN which spreads too far meets outputs that should be finite.
void sprinkle_specials(Random& r, Tensor& data) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const std::int64_t n = data.size();
  const std::int64_t spacing = r.pick({3, 50, 1000, 100000});
  const bool only_lowest = r.one_in(6);
  for (std::int64_t left = 1 + n / spacing; n > 0 && left > 0; --left) {
    const std::int64_t i = r.one_in(8) ? r.pick<std::int64_t>({0, n - 1}) : r.between(0, n - 1);
    data.set(i, only_lowest ? -kInfinity : r.pick({std::nan(""), kInfinity, -kInfinity}));
  }
}

}  // namespace

Tensor random_data(Random& random, Family family, DataType type, const Dims& shape) {
  Tensor data(type, shape);
  const bool moves = family == Family::nearest || family == Family::unpool;
  const bool compares = family == Family::max || family == Family::max_indices;
  if (moves || (compares && random.one_in(oracle::size_of(type) == 8 ? 2 : 5))) {
    fill_with_bits(random, data);
    return data;
  }
  fill_with_numbers(random, data);
  if (family == Family::lp && random.one_in(3)) spread_magnitudes(random, data);
  if (oracle::is_float(type) && random.one_in(3)) sprinkle_specials(random, data);
  return data;
}

}  // namespace respool::test
