// Copies, conversions and scales, one element at a time.
#include "kernels/common/moves.hpp"
#include "kernels/common/scalar_loops.hpp"
#include "kernels/move/scale.hpp"

namespace respool::move::scalar {
namespace {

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
void scale(const Block& block, const Scale& params) {
  for_each_element(block, [&](const std::byte* src, std::byte* dst, std::int64_t, std::int64_t x) {
    const std::int64_t channel =
        (params.first_channel + (params.interleaved ? x : 0)) % params.factors.channels;
    store(params.dst_type, dst, affine(load<Work>(params.src_type, src), params.factors, channel));
  });
}

template <class Work>
void convert(const Block& block, const Convert& params) {
  for_each_element(block, [&](const std::byte* src, std::byte* dst, std::int64_t, std::int64_t) {
    store(params.dst_type, dst, load<Work>(params.src_type, src));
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

Kernel<Scale> find(const Scale& params) { return params.precise ? scale<double> : scale<float>; }

}  // namespace respool::move::scalar
