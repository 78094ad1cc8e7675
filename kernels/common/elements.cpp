#include "kernels/common/elements.hpp"

#include <array>

namespace respool::scalar {

double load_other(DataType type, const std::byte* from) {
  if (type == DataType::float16) return Float16::decode(read<std::uint16_t>(from));
  if (type == DataType::bfloat16) return BFloat16::decode(read<std::uint16_t>(from));
  double value = 0;
  visit_integer(type, [&](auto zero) { value = static_cast<double>(read<decltype(zero)>(from)); });
  return value;
}

void store_other(DataType type, std::byte* to, double value) {
  switch (type) {
    case DataType::float16:
      return write(to, Float16::encode(value));
    case DataType::bfloat16:
      return write(to, BFloat16::encode(value));
    case DataType::boolean:
      return write(to, value != 0);
    case DataType::complex64:
      return write(to, std::array{static_cast<float>(value), 0.0F});
    case DataType::complex128:
      return write(to, std::array{value, 0.0});
    default:
      visit_integer(type, [&](auto zero) { write(to, saturate<decltype(zero)>(value)); });
  }
}

}  // namespace respool::scalar
