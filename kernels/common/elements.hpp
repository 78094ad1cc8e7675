// Reads and writes one element of any type, at any alignment.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>

#include "tables/portable.hpp"
#include "tables/types.hpp"

namespace respool::scalar {

template <class T>
T read(const std::byte* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class T>
void write(std::byte* to, T value) {
  std::memcpy(to, &value, sizeof value);
}

// A 16-bit float with this many bits of fraction.
template <int kFractionBits>
struct Narrow {
  static constexpr int kBias = (1 << (14 - kFractionBits)) - 1;
  static constexpr int kInfinity = 0x7FFF >> kFractionBits << kFractionBits;

  static double power_of_two(int exponent) {
    return std::bit_cast<double>(static_cast<std::uint64_t>(exponent + 1023) << 52);
  }

  static double decode(std::uint16_t bits) {
    const int magnitude = bits & 0x7FFF;
    const int exponent = std::max(magnitude >> kFractionBits, 1);
    double value = (magnitude - ((exponent - 1) << kFractionBits)) *
                   power_of_two(exponent - kBias - kFractionBits);
    if (magnitude == kInfinity) value = std::numeric_limits<double>::infinity();
    if (magnitude > kInfinity) value = std::numeric_limits<double>::quiet_NaN();
    return bits == magnitude ? value : -value;
  }

  // Rounds once, to nearest even. A NaN keeps its leading bits, as in a cast to float.
  static std::uint16_t encode(double value) {
    const int sign = std::signbit(value) ? 0x8000 : 0;
    if (std::isnan(value)) {
      const auto leading = std::bit_cast<std::uint64_t>(value) >> (52 - kFractionBits) & 0x7FFF;
      return sign | kInfinity | 1 << (kFractionBits - 1) | static_cast<int>(leading);
    }
    const double magnitude = std::min(std::fabs(value), power_of_two(kBias + 1));
    const int exponent =
        std::max(static_cast<int>(std::bit_cast<std::uint64_t>(magnitude) >> 52) - 1023, 1 - kBias);
    const auto units =
        static_cast<int>(std::rint(magnitude * power_of_two(kFractionBits - exponent)));
    return sign | (((exponent + kBias - 1) << kFractionBits) + units);
  }
};

using Float16 = Narrow<10>;
using BFloat16 = Narrow<7>;

template <class Integer>
Integer saturate(double value) {
  using Limits = std::numeric_limits<Integer>;
  if (value >= static_cast<double>(Limits::max())) return Limits::max();
  if (value <= static_cast<double>(Limits::lowest())) return Limits::lowest();
  return std::isnan(value) ? 0 : static_cast<Integer>(std::rint(value));
}

double load_other(DataType type, const std::byte* from);
void store_other(DataType type, std::byte* to, double value);

// `type` is real, and is `Work` itself if that is an integer.
template <class Work>
Work load(DataType type, const std::byte* from) {
  if constexpr (std::is_integral_v<Work>) return read<Work>(from);
  if (type == DataType::float32) return static_cast<Work>(read<float>(from));
  return static_cast<Work>(type == DataType::float64 ? read<double>(from) : load_other(type, from));
}

// Rounds to nearest even, and saturates integers.
template <class Work>
void store(DataType type, std::byte* to, Work value) {
  if constexpr (std::is_integral_v<Work>) return write(to, value);
  if (type == DataType::float32) return write(to, static_cast<float>(value));
  if (type == DataType::float64) return write(to, static_cast<double>(value));
  store_other(type, to, static_cast<double>(value));
}

}  // namespace respool::scalar
