#include "tests/oracle/tensor.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

namespace respool::oracle {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

struct Format {
  std::size_t size;
  double lowest;
  double highest;
  // Of a float: the bits after the point, and the least normal exponent.
  int fraction_bits = 0;
  int least_exponent = 0;
};

constexpr double kFloatMax = std::numeric_limits<float>::max();
constexpr double kDoubleMax = std::numeric_limits<double>::max();

// In the order of DataType.
constexpr std::array<Format, 15> kFormats{{
    {4, -kFloatMax, kFloatMax, 23, -126},
    {8, -kDoubleMax, kDoubleMax, 52, -1022},
    {2, -65504, 65504, 10, -14},
    {2, -0x1.FEp127, 0x1.FEp127, 7, -126},
    {1, 0, 255},
    {1, -128, 127},
    {2, 0, 65535},
    {2, -32768, 32767},
    {4, 0, 0x1p32 - 1},
    {4, -0x1p31, 0x1p31 - 1},
    {8, 0, 0x1p64},
    {8, -0x1p63, 0x1p63},
    {1, 0, 1},
    {8, -kFloatMax, kFloatMax, 23, -126},
    {16, -kDoubleMax, kDoubleMax, 52, -1022},
}};

const Format& format(DataType type) { return kFormats.at(static_cast<std::size_t>(type)); }

template <class T>
double read(const std::byte* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return static_cast<double>(value);
}

template <class T>
void write(std::byte* to, T value) {
  std::memcpy(to, &value, sizeof value);
}

// The exponent that a finite value has in a format; subnormals share the least.
int exponent_in(const Format& f, double value) {
  return std::max(std::ilogb(value), f.least_exponent);
}

double decode_16_bits(const Format& f, int bits) {
  const int one = 1 << f.fraction_bits;
  const int fraction = bits % one;
  const int field = (bits & 0x7FFF) / one;
  const double sign = bits >= 0x8000 ? -1 : 1;
  if (field == 0x7FFF / one) return fraction == 0 ? sign * kInfinity : std::nan("");
  if (field == 0) return sign * std::ldexp(fraction, f.least_exponent - f.fraction_bits);
  return sign * std::ldexp(one + fraction, field - 1 + f.least_exponent - f.fraction_bits);
}

// `value` is already rounded to the format.
std::uint16_t encode_16_bits(const Format& f, double value) {
  const int one = 1 << f.fraction_bits;
  const int sign = std::signbit(value) ? 0x8000 : 0;
  const int infinity = sign + 0x7FFF / one * one;
  if (std::isinf(value)) return infinity;
  if (std::isnan(value)) {
    // IEEE 754 makes it quiet, and keeps as much of the payload as fits.
    const auto payload = std::bit_cast<std::uint64_t>(value) << 13 >> (65 - f.fraction_bits);
    return infinity + one / 2 + static_cast<int>(payload);
  }
  const int exponent = exponent_in(f, value);
  const auto units = static_cast<int>(std::ldexp(std::abs(value), f.fraction_bits - exponent));
  return sign + (exponent - f.least_exponent) * one + units;
}

// Two's complement. The highest 64-bit integers round up to a float64 that does not convert back.
std::uint64_t encode_integer(const Format& f, double value) {
  if (value < 0) return static_cast<std::int64_t>(value);
  if (f.size == 8 && value == f.highest) return f.lowest < 0 ? ~0ULL >> 1 : ~0ULL;
  return static_cast<std::uint64_t>(value);
}

}  // namespace

std::size_t size_of(DataType type) { return format(type).size; }
bool is_float(DataType type) { return type <= DataType::bfloat16; }
bool is_integer(DataType type) { return type >= DataType::uint8 && type <= DataType::int64; }
double lowest(DataType type) { return format(type).lowest; }
double highest(DataType type) { return format(type).highest; }

double round_to(DataType type, double value) {
  const Format& f = format(type);
  if (f.fraction_bits == 0) return std::clamp(std::nearbyint(value), f.lowest, f.highest);
  if (!std::isfinite(value)) return value;
  const int unit = exponent_in(f, value) - f.fraction_bits;
  const double rounded = std::ldexp(std::nearbyint(std::ldexp(value, -unit)), unit);
  return std::abs(rounded) > f.highest ? std::copysign(kInfinity, value) : rounded;
}

std::int64_t count(const Dims& shape) {
  std::int64_t product = 1;
  for (const std::int64_t length : shape) {
    if (__builtin_mul_overflow(product, length, &product)) product = INT64_MAX;
  }
  return product;
}

AxisView seen_from(std::size_t axis, const Dims& shape) {
  AxisView view{1, shape[axis], 1};
  for (std::size_t i = 0; i < axis; ++i) view.outer *= shape[i];
  for (std::size_t i = axis + 1; i < shape.size(); ++i) view.inner *= shape[i];
  return view;
}

Tensor::Tensor(DataType element_type, const Dims& extents)
    : type(element_type), shape(extents), width(size_of(type)), bytes(size() * width) {}

Tensor::Tensor(DataType element_type, const Dims& extents, const std::vector<double>& values)
    : Tensor(element_type, extents) {
  for (std::int64_t i = 0, n = size(); i < n; ++i) set(i, values.at(i));
}

double Tensor::get(std::int64_t i) const {
  switch (type) {
    case DataType::float32:
    case DataType::complex64:
      return read<float>(at(i));
    case DataType::float64:
    case DataType::complex128:
      return read<double>(at(i));
    case DataType::float16:
    case DataType::bfloat16:
      return decode_16_bits(format(type), static_cast<int>(read<std::uint16_t>(at(i))));
    default:
      break;
  }
  static_assert(std::endian::native == std::endian::little);
  std::uint64_t bits = 0;
  std::memcpy(&bits, at(i), width);
  if (lowest(type) == 0) return static_cast<double>(bits);
  const std::size_t unused = 64 - 8 * width;
  return static_cast<double>(static_cast<std::int64_t>(bits << unused) >> unused);
}

void Tensor::set(std::int64_t i, double value) {
  switch (type) {
    case DataType::float32:
    case DataType::complex64:
      return write(at(i), static_cast<float>(value));
    case DataType::float64:
    case DataType::complex128:
      return write(at(i), value);
    case DataType::float16:
    case DataType::bfloat16:
      return write(at(i), encode_16_bits(format(type), round_to(type, value)));
    default:
      break;
  }
  const std::uint64_t bits = encode_integer(format(type), round_to(type, value));
  std::memcpy(at(i), &bits, width);
}

std::vector<double> Tensor::values() const {
  std::vector<double> all(size());
  for (std::int64_t i = 0; i < std::ssize(all); ++i) all[i] = get(i);
  return all;
}

}  // namespace respool::oracle
