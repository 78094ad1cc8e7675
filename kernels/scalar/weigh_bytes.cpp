#include "kernels/params/weigh_bytes.hpp"

#include "kernels/scalar/elements.hpp"
#include "kernels/scalar/scalar.hpp"

namespace respool::scalar {
namespace {

// Halves round up. Wide, since spare lanes of scratch hold anything.
std::int64_t round_off(std::int64_t value, int bits) { return (value + (1 << (bits - 1))) >> bits; }

// The taps of one output.
struct ByteTaps {
  const WeighBytes& params;
  const std::byte* column;
  const Loop& rows;
  std::int64_t first;
  std::int64_t count;

  [[nodiscard]] std::int64_t value(std::int64_t t) const {
    const std::byte* from =
        column + (params.filter->sources[first + t] - rows.range->in_begin) * rows.src_stride;
    if (params.src_type == DataType::int16) return read<std::int16_t>(from);
    return params.src_type == DataType::uint8 ? read<std::uint8_t>(from) : read<std::int8_t>(from);
  }
  [[nodiscard]] std::int64_t weight(std::int64_t t) const {
    return params.filter->fixed.weights[first + t];
  }
  [[nodiscard]] std::int64_t weighted_sum(const std::int16_t* weights) const {
    std::int64_t sum = 0;
    for (std::int64_t t = 0; t < count; ++t) sum += value(t) * weights[first + t];
    return sum;
  }
};

// Each of these returns the value between folds.
std::int64_t sum_exactly(const ByteTaps& taps, const FixedPoint& fixed, DataType type) {
  std::int64_t sum = sum_start(fixed, type) + taps.weighted_sum(fixed.weights);
  if (fixed.low_weights != nullptr) sum += taps.weighted_sum(fixed.low_weights) >> fixed.low_bits;
  sum >>= sum_shift(fixed, type);
  return fixed.rounding == Rounding::whole ? sum * (1 << kFractionBits) : sum;
}

std::int64_t round_products(const ByteTaps& taps, const FixedPoint& fixed, DataType type) {
  const std::int64_t base = fixed.blends ? taps.value(0) : 0;
  std::int64_t sum = base;
  for (std::int64_t t = 0; t < taps.count; ++t) {
    sum += round_off((taps.value(t) - middle_of(type) - base) * taps.weight(t),
                     sum_shift(fixed, type));
  }
  return sum;
}

std::int64_t truncate_products(const ByteTaps& taps, const FixedPoint& /*fixed*/,
                               DataType /*type*/) {
  std::int64_t sum = -(middle_of(DataType::uint8) << kTruncatedFractionBits);
  for (std::int64_t t = 0; t < taps.count; ++t) sum += taps.value(t) * taps.weight(t) >> 16;
  return sum * (1 << (kFractionBits - kTruncatedFractionBits));
}

void write_value(DataType type, std::byte* to, std::int64_t value) {
  value = std::clamp<std::int64_t>(value, -32768, 32767);
  if (type == DataType::int16) return write(to, static_cast<std::int16_t>(value));
  const std::int64_t level = std::clamp<std::int64_t>(round_off(value, kFractionBits), -128, 127);
  write(to, static_cast<std::uint8_t>(level + middle_of(type)));
}

template <auto kFold>
void weigh_bytes(const Block& block, const WeighBytes& params) {
  const Filter& filter = *params.filter;
  for (std::int64_t j = 0; j < block.rows.count; ++j) {
    const std::int64_t output = block.rows.range->out_begin + j;
    for (std::int64_t x = 0; x < block.columns.count; ++x) {
      const ByteTaps taps{params, block.src + x * block.columns.src_stride, block.rows,
                          output * filter.pitch, filter.counts[output]};
      write_value(params.dst_type,
                  block.dst + j * block.rows.dst_stride + x * block.columns.dst_stride,
                  kFold(taps, filter.fixed, params.src_type));
    }
  }
}

}  // namespace

Kernel<WeighBytes> find(const WeighBytes& params) {
  const FixedPoint& fixed = params.filter->fixed;
  if (fixed.sums) return weigh_bytes<sum_exactly>;
  return fixed.rounding == Rounding::truncated ? weigh_bytes<truncate_products>
                                               : weigh_bytes<round_products>;
}

}  // namespace respool::scalar
