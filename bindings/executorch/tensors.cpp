#include "tensors.hpp"

#include <executorch/runtime/core/exec_aten/util/tensor_util.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>
#include <limits>

namespace respool::et {
namespace {

// Without their signs, floats are ordered as their bits are, and NaNs come after infinity.
// Compilers vectorise this loop, and no option for fast math changes it.
template <class Bits, class Float>
bool has_bits_within(const Tensor& tensor, Float limit) {
  const auto bits_at = [](const Float* value) {
    Bits bits = 0;
    std::memcpy(&bits, value, sizeof(bits));
    return static_cast<Bits>(bits & std::numeric_limits<Bits>::max());
  };
  const Bits bound = bits_at(&limit);
  const auto* values = tensor.const_data_ptr<Float>();
  const std::int64_t count = tensor.numel();
  Bits is_outside = 0;
  for (std::int64_t i = 0; i < count; ++i) is_outside |= bits_at(values + i) >= bound ? -1 : 0;
  return is_outside == 0;
}

DataType type_of(const Tensor& tensor) {
  if (tensor.scalar_type() == ScalarType::Long) return DataType::int64;
  return tensor.scalar_type() == ScalarType::Half ? DataType::float16 : DataType::float32;
}

}  // namespace

Dims shape_of(const Tensor& tensor) {
  const auto sizes = tensor.sizes();
  return sizes.size() == 3 ? Dims{1, sizes[0], sizes[1], sizes[2]} : Dims(sizes);
}

bool is_channels_last(const Tensor& tensor) { return tensor.dim_order().back() == 1; }

Layout layout_of(const Tensor& tensor, const Dims& shape) {
  const DataType type = type_of(tensor);
  return is_channels_last(tensor) ? channels_last(type, shape) : Layout{type, shape};
}

bool resize(const Tensor& tensor, const Dims& shape) {
  std::array<Tensor::SizesType, 4> sizes{};
  const auto rank = static_cast<std::size_t>(tensor.dim());
  std::copy(shape.end() - rank, shape.end(), sizes.begin());
  return ::executorch::runtime::resize_tensor(tensor, {sizes.data(), rank}) ==
         ::executorch::runtime::Error::Ok;
}

bool is_within(const Tensor& tensor, float limit) {
  return tensor.scalar_type() == ScalarType::Half
             ? has_bits_within<std::int16_t>(tensor, ::executorch::aten::Half(limit))
             : has_bits_within<std::int32_t>(tensor, limit);
}

void count_within_planes(const Tensor& indices, std::int64_t plane_size) {
  const Dims shape = shape_of(indices);
  const std::int64_t channels = shape[1];
  const std::int64_t pixels = shape[2] * shape[3];
  auto* index = indices.mutable_data_ptr<std::int64_t>();
  for (std::int64_t first = 0; first < shape[0] * channels; first += channels) {
    if (is_channels_last(indices)) {
      for (std::int64_t pixel = 0; pixel < pixels; ++pixel) {
        for (std::int64_t c = 0; c < channels; ++c) *index++ -= (first + c) * plane_size;
      }
    } else {
      for (std::int64_t c = 0; c < channels; ++c) {
        for (std::int64_t pixel = 0; pixel < pixels; ++pixel) *index++ -= (first + c) * plane_size;
      }
    }
  }
}

}  // namespace respool::et
