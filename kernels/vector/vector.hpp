// The Highway kernels. The build compiles this folder once for each target, into the namespace
// respool::RESPOOL_TARGET, and no instruction of that target leaks into other code.
#pragma once

#include <hwy/highway.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "kernels/kernel.hpp"
#include "tables/types.hpp"

// A lambda needs its target spelled out, and is only a way to share a loop's body.
#define RESPOOL_BODY __attribute__((always_inline)) HWY_ATTR

namespace respool::RESPOOL_TARGET {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::ScalableTag<float>;
using Bytes = hn::ScalableTag<std::uint8_t>;

template <class D>
inline constexpr std::int64_t kLanes = hn::MaxLanes(D{});

// Only VBMI permutes bytes across a wide vector's 16-byte blocks.
inline constexpr std::int64_t kByteWindow = HWY_TARGET == HWY_AVX3_DL ? kLanes<Bytes> : 16;

const KernelSet& kernel_set();

// One for each source file.
Kernel find_weigh(const Setup& setup);
Kernel find_fixed_point(const Setup& setup);
Kernel find_pool(const Setup& setup);
Kernel find_pairs(const Setup& setup);
Kernel find_sliding(const Setup& setup);
Kernel find_argmax(const Setup& setup);
Kernel find_permute(const Setup& setup);
Kernel find_stepped(const Setup& setup);
Kernel find_reduce(const Setup& setup);
Kernel find_copy(const Setup& setup);
Kernel find_transpose(const Setup& setup);
Kernel find_map(const Setup& setup);

template <class T>
constexpr DataType type_of() {
  if (std::is_same_v<T, hwy::float16_t>) return DataType::float16;
  if (std::is_same_v<T, hwy::bfloat16_t>) return DataType::bfloat16;
  if (std::is_same_v<T, std::uint8_t>) return DataType::uint8;
  return std::is_same_v<T, std::int8_t> ? DataType::int8 : DataType::float32;
}

// A list of element types. `find(type, make)` is `make.operator()<T>()` for the one that matches.
template <class... T>
struct Types {
  template <class Make>
  static Kernel find(DataType type, Make make) {
    Kernel kernel = nullptr;
    ((kernel = type == type_of<T>() ? make.template operator()<T>() : kernel), ...);
    return kernel;
  }
};

using FloatTypes = Types<float, hwy::float16_t, hwy::bfloat16_t>;
using ByteTypes = Types<std::uint8_t, std::int8_t>;
using AllTypes = Types<float, hwy::float16_t, hwy::bfloat16_t, std::uint8_t, std::int8_t>;

// Kernels convert on one side only: `make.operator()<In, Out>()` has float32 on the other.
template <class Ins, class Outs, class Make>
Kernel find_conversion(const Setup& setup, Make make) {
  if (setup.dst_type == DataType::float32) {
    return Ins::find(setup.src_type,
                     [&]<class In>() { return make.template operator()<In, float>(); });
  }
  if (setup.src_type != DataType::float32) return nullptr;
  return Outs::find(setup.dst_type,
                    [&]<class Out>() { return make.template operator()<float, Out>(); });
}

}  // namespace respool::RESPOOL_TARGET
