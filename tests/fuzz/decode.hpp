// Reads a fuzzer's bytes as a call. Most draws are small and plausible, but any value can occur.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "tests/support/case.hpp"

namespace respool::test {

class Decoder {
 public:
  explicit Decoder(std::span<const std::uint8_t> bytes) : bytes_(bytes) {}

  // The operator and the input's layout.
  Case call();
  // The other layouts, once the output's shape is known, and where the buffers lie.
  void finish(const Dims& output_shape, Case& c);
  // The data, once the call is known to be small.
  void fill(Case& c);

 private:
  // Zeros follow the last byte.
  std::uint8_t byte();
  bool rarely() { return byte() >= 240; }
  bool flag() { return byte() % 2 == 1; }
  std::uint64_t bits(int bytes);
  std::int64_t integer(std::int64_t least, std::int64_t greatest);
  float real(float step);
  std::size_t length(std::size_t usual) { return rarely() ? byte() % 18 : usual; }
  Dims integers(std::size_t usual, std::int64_t least, std::int64_t greatest);
  template <class Enum>
  Enum choice(Enum last);

  Dims strides(const Dims& shape);
  Resize resize(Case& c);
  void labels(Resize& op, Case& c);
  void frame(Case& c);
  void sampling(Case& c);
  template <class Pool>
  Pool pool(const Dims& shape);

  std::span<const std::uint8_t> bytes_;
};

}  // namespace respool::test
