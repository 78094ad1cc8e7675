#include <type_traits>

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
void copy(const Block& block, const Setup& /*setup*/) {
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
  return std::fma(value, Work{factors.scales[channel]}, Work{factors.biases[channel]});
}

template <class Work>
Work apply(const Block& block, const Setup& setup, Work value, std::int64_t column) {
  switch (setup.op) {
    case Op::affine:
      return affine(value, setup.factors,
                    (block.first_channel + (setup.factors.interleaved ? column : 0)) %
                        setup.factors.channels);
    case Op::root:
      if (setup.power == 2) return std::sqrt(value);
      return static_cast<Work>(std::pow(static_cast<double>(value), 1 / setup.power));
    case Op::divide:
      return value / static_cast<Work>(block.divisor);
    case Op::requantize:
      return std::rint(static_cast<float>(value - static_cast<Work>(block.offset)) *
                       multiplier(setup.quantization, block.divisor)) +
             static_cast<float>(setup.quantization.y_zero_point);
    default:
      return value;
  }
}

template <class Work>
void map(const Block& block, const Setup& setup) {
  for_each_element(block, [&](const std::byte* src, std::byte* dst, std::int64_t, std::int64_t x) {
    store(setup.dst_type, dst, apply(block, setup, load<Work>(setup.src_type, src), x));
  });
}

template <class Position>
void indices(const Block& block, const Setup& /*setup*/) {
  for_each_element(
      block, [&](const std::byte* src, std::byte* dst, std::int64_t y, std::int64_t x) {
        const std::int64_t position = read<Position>(src);
        const std::int64_t base =
            block.first_index + y * block.rows.index_step + x * block.columns.index_step;
        write<std::int64_t>(dst, position < 0 ? -1 : base + position);
      });
}

Kernel find_copy(DataType type) {
  switch (bytes_of(type)) {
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

Kernel find(const Setup& setup) {
  switch (setup.shape) {
    case Shape::across:
    case Shape::argmax:
    case Shape::reduce:
      return find_fold(setup);
    case Shape::copy:
    case Shape::transpose:
      return find_copy(setup.src_type);
    case Shape::map:
      return setup.precise ? map<double> : map<float>;
    case Shape::indices:
      return setup.precise ? indices<std::int64_t> : indices<std::int32_t>;
    default:
      return nullptr;
  }
}

}  // namespace

const KernelSet& kernel_set() {
  static constexpr KernelSet kSet{.find = find};
  return kSet;
}

}  // namespace respool::scalar
