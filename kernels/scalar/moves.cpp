#include "kernels/params/convert.hpp"
#include "kernels/params/copy.hpp"
#include "kernels/params/finishing.hpp"
#include "kernels/params/indices.hpp"
#include "kernels/scalar/elements.hpp"
#include "kernels/scalar/scalar.hpp"

namespace respool::scalar {
namespace {

// Calls `visit(src, dst, row, column)` on each element.
template <class Visit>
void for_each_element(const Block& block, Visit visit) {
  const Loop rows = block.rows;
  const Loop columns = block.columns;
  for (std::int64_t y = 0; y < rows.count; ++y) {
    const std::byte* src = block.src + rows.src_offset(y);
    std::byte* dst = block.dst + y * rows.dst_stride;
    for (std::int64_t x = 0; x < columns.count; ++x) {
      visit(src + columns.src_offset(x), dst + x * columns.dst_stride, y, x);
    }
  }
}

template <std::size_t kBytes>
void copy(const Block& block, const Copy& /*params*/) {
  const Loop& columns = block.columns;
  if (columns.picks == nullptr && columns.src_stride == kBytes && columns.dst_stride == kBytes) {
    for (std::int64_t y = 0; y < block.rows.count; ++y) {
      std::memcpy(block.dst + y * block.rows.dst_stride, block.src + block.rows.src_offset(y),
                  columns.count * kBytes);
    }
    return;
  }
  for_each_element(block, [](const std::byte* src, std::byte* dst, std::int64_t, std::int64_t) {
    std::memcpy(dst, src, kBytes);
  });
}

template <class Work>
Work affine(Work value, const ChannelFactors& factors, std::int64_t channel) {
  if (factors.clamp) {
    value =
        std::clamp(value, static_cast<Work>(factors.lowest), static_cast<Work>(factors.highest));
  }
  if constexpr (std::is_same_v<Work, float>) {
    return fused_multiply_add(value, factors.scales[channel], factors.biases[channel]);
  } else {
    return value * factors.scales[channel] + factors.biases[channel];
  }
}

template <class Work>
Work apply(const Finishing& params, Work value, std::int64_t column) {
  switch (params.finish) {
    case Finish::affine:
      return affine(
          value, params.factors,
          (params.first_channel + (params.interleaved ? column : 0)) % params.factors.channels);
    case Finish::root:
      if (params.power == 2) return std::sqrt(value);
      return static_cast<Work>(std::pow(static_cast<double>(value), 1 / params.power));
    case Finish::divide:
      return value / static_cast<Work>(params.divisor);
    case Finish::requantize:
      return std::rint(static_cast<float>(value - static_cast<Work>(params.offset)) *
                       multiplier(params.quantization, params.divisor)) +
             static_cast<float>(params.quantization.y_zero_point);
    case Finish::convert:
      break;
  }
  return value;
}

template <class Work>
void finish(const Block& block, const Finishing& params) {
  for_each_element(block, [&](const std::byte* src, std::byte* dst, std::int64_t, std::int64_t x) {
    store(params.dst_type, dst, apply(params, load<Work>(params.src_type, src), x));
  });
}

template <class Work>
void convert(const Block& block, const Convert& params) {
  for_each_element(block, [&](const std::byte* src, std::byte* dst, std::int64_t, std::int64_t) {
    store(params.dst_type, dst, load<Work>(params.src_type, src));
  });
}

template <class Position>
void indices(const Block& block, const Indices& params) {
  for_each_element(
      block, [&](const std::byte* src, std::byte* dst, std::int64_t y, std::int64_t x) {
        std::int64_t position = read<Position>(src);
        if (position < 0) return write<std::int64_t>(dst, -1);
        std::int64_t index =
            block.first_index + y * block.rows.index_step + x * block.columns.index_step;
        for (const Digit& digit : params.digits) {
          index += position % digit.length * digit.index_step;
          position /= digit.length;
        }
        write<std::int64_t>(dst, index + position);
      });
}

}  // namespace

Kernel<Copy> find(const Copy& params) {
  switch (params.element_bytes) {
    case 1:
      return copy<1>;
    case 2:
      return copy<2>;
    case 4:
      return copy<4>;
    case 8:
      return copy<8>;
    default:
      return copy<16>;
  }
}

Kernel<Convert> find(const Convert& params) {
  return params.precise ? convert<double> : convert<float>;
}

Kernel<Finishing> find(const Finishing& params) {
  return params.precise ? finish<double> : finish<float>;
}

Kernel<Indices> find(const Indices& params) {
  return params.wide ? indices<std::int64_t> : indices<std::int32_t>;
}

}  // namespace respool::scalar
