// Facts about element types.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include "respool/tensor.hpp"

namespace respool {

constexpr std::int64_t bytes_of(DataType type) {
  using enum DataType;
  switch (type) {
    case uint8:
    case int8:
    case boolean:
      return 1;
    case float16:
    case bfloat16:
    case uint16:
    case int16:
      return 2;
    case float32:
    case uint32:
    case int32:
      return 4;
    case float64:
    case uint64:
    case int64:
    case complex64:
      return 8;
    case complex128:
      return 16;
  }
  return 0;
}

constexpr bool is_float(DataType type) {
  using enum DataType;
  return type == float32 || type == float64 || type == float16 || type == bfloat16;
}

constexpr bool is_8_bit_integer(DataType type) {
  return type == DataType::uint8 || type == DataType::int8;
}

// The 8-bit sample at mid-range.
constexpr int middle_of(DataType type) { return type == DataType::uint8 ? 128 : 0; }

constexpr bool is_16_bit_integer(DataType type) {
  return type == DataType::uint16 || type == DataType::int16;
}

constexpr bool is_narrow_integer(DataType type) {
  return is_8_bit_integer(type) || is_16_bit_integer(type);
}

constexpr bool is_64_bit_integer(DataType type) {
  return type == DataType::uint64 || type == DataType::int64;
}

// Whether float32 holds every value of the type.
constexpr bool fits_float32(DataType type) {
  return bytes_of(type) <= 2 || type == DataType::float32;
}

// Whether the kernels that compute in float32 load the type themselves.
constexpr bool loads_as_float32(DataType type) {
  return is_8_bit_integer(type) || (is_float(type) && type != DataType::float64);
}

// Most vector kernels have float32 on one side.
constexpr bool converts_one_side(DataType src, DataType dst) {
  return loads_as_float32(src) && loads_as_float32(dst) &&
         (src == DataType::float32 || dst == DataType::float32);
}

constexpr bool converts_one_side_or_none(DataType src, DataType dst) {
  return src == dst || converts_one_side(src, dst);
}

// Calls `use` with a zero of the C++ type behind an integer DataType. False for any other type.
template <class Use>
constexpr bool visit_integer(DataType type, Use use) {
  const auto visit = [&](DataType candidate, auto zero) {
    if (type == candidate) use(zero);
    return type == candidate;
  };
  using enum DataType;
  return visit(uint8, std::uint8_t{}) || visit(int8, std::int8_t{}) ||
         visit(uint16, std::uint16_t{}) || visit(int16, std::int16_t{}) ||
         visit(uint32, std::uint32_t{}) || visit(int32, std::int32_t{}) ||
         visit(uint64, std::uint64_t{}) || visit(int64, std::int64_t{});
}

constexpr bool is_integer(DataType type) {
  return visit_integer(type, [](auto) {});
}

constexpr bool is_real(DataType type) { return is_float(type) || is_integer(type); }

struct ValueRange {
  double lowest;
  double highest;
};

// The finite values of a type.
constexpr ValueRange range_of(DataType type) {
  double largest = std::numeric_limits<double>::max();
  if (type == DataType::float32 || type == DataType::complex64) {
    largest = std::numeric_limits<float>::max();
  }
  if (type == DataType::bfloat16) largest = 0x1.FEp127;
  if (type == DataType::float16) largest = 65504;
  ValueRange range{-largest, largest};
  visit_integer(type, [&](auto zero) {
    using Limits = std::numeric_limits<decltype(zero)>;
    range = {static_cast<double>(Limits::lowest()), static_cast<double>(Limits::max())};
  });
  return range;
}

}  // namespace respool
