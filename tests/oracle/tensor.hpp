// A dense row-major tensor of any element type, read and written as float64.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "respool/tensor.hpp"

namespace respool::oracle {

inline constexpr std::int64_t kMaxExtent = 2147483647;

std::size_t size_of(DataType type);
bool is_float(DataType type);
bool is_integer(DataType type);
double lowest(DataType type);
double highest(DataType type);

// To nearest, ties to even. An integer saturates and a float overflows to infinity.
double round_to(DataType type, double value);

// The number of elements, or the largest int64 if there are more.
std::int64_t count(const Dims& shape);

struct AxisView {
  std::int64_t outer;
  std::int64_t length;
  std::int64_t inner;
};
AxisView seen_from(std::size_t axis, const Dims& shape);

struct Tensor {
  Tensor() = default;
  // Filled with zeros.
  Tensor(DataType element_type, const Dims& extents);
  Tensor(DataType element_type, const Dims& extents, const std::vector<double>& values);

  [[nodiscard]] std::int64_t size() const { return count(shape); }
  [[nodiscard]] std::byte* at(std::int64_t i) { return &bytes[i * width]; }
  [[nodiscard]] const std::byte* at(std::int64_t i) const { return &bytes[i * width]; }

  // Of a complex number, these read and write the real part.
  [[nodiscard]] double get(std::int64_t i) const;
  void set(std::int64_t i, double value);
  [[nodiscard]] std::vector<double> values() const;

  DataType type = DataType::float32;
  Dims shape{0};
  std::size_t width = 4;
  std::vector<std::byte> bytes{};
};

}  // namespace respool::oracle
