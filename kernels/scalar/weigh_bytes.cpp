#include "kernels/params/weigh_bytes.hpp"

#include "kernels/scalar/elements.hpp"
#include "kernels/scalar/scalar.hpp"

namespace respool::scalar {
namespace {

// Halves round up.
std::int32_t round_off(std::int64_t value, int bits) {
  return static_cast<std::int32_t>((value + (1 << (bits - 1))) >> bits);
}

// From mid-range.
std::int32_t read_value(DataType type, const std::byte* from) {
  if (type == DataType::int16) return read<std::int16_t>(from);
  return type == DataType::uint8 ? read<std::uint8_t>(from) - middle_of(type)
                                 : read<std::int8_t>(from);
}

void write_value(DataType type, std::byte* to, std::int32_t value) {
  value = std::clamp(value, -32768, 32767);
  if (type == DataType::int16) return write(to, static_cast<std::int16_t>(value));
  const std::int32_t sample = std::clamp(round_off(value, kFractionBits), -128, 127);
  write(to, static_cast<std::uint8_t>(sample + middle_of(type)));
}

void weigh_bytes(const Block& block, const WeighBytes& params) {
  const Filter& filter = *params.filter;
  const Range& range = *block.rows.range;
  const int shift = sum_shift(filter.fixed, params.src_type);
  for (std::int64_t j = 0; j < block.rows.count; ++j) {
    const std::int64_t first = (range.out_begin + j) * filter.pitch;
    const std::int64_t end = first + filter.counts[range.out_begin + j];
    for (std::int64_t x = 0; x < block.columns.count; ++x) {
      const std::byte* src = block.src + x * block.columns.src_stride;
      const auto value = [&](std::int64_t entry) {
        return read_value(params.src_type,
                          src + (filter.sources[entry] - range.in_begin) * block.rows.src_stride);
      };
      const std::int32_t base = filter.fixed.blends ? value(first) : 0;
      // Wide, since spare lanes of scratch hold anything.
      std::int64_t sum = base;
      for (std::int64_t entry = first; entry < end; ++entry) {
        const std::int64_t product =
            std::int64_t{value(entry) - base} * filter.fixed.weights[entry];
        sum += filter.fixed.sums ? product : round_off(product, shift);
      }
      write_value(params.dst_type,
                  block.dst + j * block.rows.dst_stride + x * block.columns.dst_stride,
                  filter.fixed.sums ? round_off(sum, shift) : static_cast<std::int32_t>(sum));
    }
  }
}

}  // namespace

Kernel<WeighBytes> find(const WeighBytes& /*params*/) { return weigh_bytes; }

}  // namespace respool::scalar
