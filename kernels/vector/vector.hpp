// The Highway kernels. The build compiles this folder once for each target, into the namespace
// respool::RESPOOL_TARGET, and no instruction of that target leaks into other code. Files are
// compiled in batches, so even their private names must differ.
#pragma once

#include <hwy/highway.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "kernels/kinds.hpp"
#include "tables/portable.hpp"
#include "tables/types.hpp"

// A lambda needs its target spelled out, and is only a way to share a loop's body.
#define RESPOOL_BODY RESPOOL_ALWAYS_INLINE HWY_ATTR

namespace respool::avx2 {
const KernelSet& kernel_set();
}

namespace respool::RESPOOL_TARGET {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::ScalableTag<float>;
using Doubles = hn::ScalableTag<double>;
using Bytes = hn::ScalableTag<std::uint8_t>;

template <class D>
inline constexpr std::int64_t kLanes = hn::MaxLanes(D{});

inline constexpr std::int64_t kWidth = kLanes<Floats>;

constexpr Vectors vectors_of_target() {
  if (HWY_TARGET == HWY_AVX3_DL) return kAvx512VbmiVectors;
  if (HWY_TARGET == HWY_AVX3) return kAvx512Vectors;
  if (HWY_TARGET == HWY_AVX2) return kAvx2Vectors;
  if (HWY_TARGET == HWY_WASM) return kWasmVectors;
  return HWY_TARGET == HWY_SSE4 ? kSse4Vectors : kNeonVectors;
}

inline constexpr Vectors kTarget = vectors_of_target();
static_assert(kTarget.bytes == kLanes<Bytes>);

// These have no instructions for float16, nor shifts that differ by lane.
inline constexpr bool kIsBasic = HWY_TARGET == HWY_SSE4 || HWY_TARGET == HWY_WASM;

inline constexpr bool kIsNeon = HWY_ARCH_ARM;

inline constexpr int kRegisters = kTarget.masks || kIsNeon ? 32 : 16;

const KernelSet& kernel_set();

#define RESPOOL_DECLARE_FINDER(Name) Kernel<Name> find(const Name& params);
RESPOOL_KERNELS(RESPOOL_DECLARE_FINDER)
#undef RESPOOL_DECLARE_FINDER

// AVX2's kernel if this target's vectors are wider and `prefers` it, else null. Even a masked
// access pays for each cache line under it.
template <class Params>
Kernel<Params> find_narrower([[maybe_unused]] const Params& params, [[maybe_unused]] bool prefers) {
  if constexpr (kTarget.masks) {
    if (prefers) return std::get<Finder<Params>>(avx2::kernel_set())(params);
  }
  return nullptr;
}

template <class T>
constexpr DataType type_of() {
  if (std::is_same_v<T, hwy::float16_t>) return DataType::float16;
  if (std::is_same_v<T, hwy::bfloat16_t>) return DataType::bfloat16;
  if (std::is_same_v<T, std::uint16_t>) return DataType::uint16;
  if (std::is_same_v<T, std::int16_t>) return DataType::int16;
  if (std::is_same_v<T, std::uint8_t>) return DataType::uint8;
  return std::is_same_v<T, std::int8_t> ? DataType::int8 : DataType::float32;
}

// A list of element types. `find(type, make)` is `make.operator()<T>()` for the one that matches,
// or null.
template <class First, class... Others>
struct Types {
  template <class Make>
  static auto find(DataType type, Make make) -> decltype(make.template operator()<First>()) {
    if (type == type_of<First>()) return make.template operator()<First>();
    if constexpr (sizeof...(Others) > 0) return Types<Others...>::find(type, make);
    return nullptr;
  }
};

using FloatTypes = Types<float, hwy::float16_t, hwy::bfloat16_t>;
using ByteTypes = Types<std::uint8_t, std::int8_t>;
using AllTypes = Types<float, hwy::float16_t, hwy::bfloat16_t, std::uint8_t, std::int8_t>;

// Those of the kernels that fold two axes at once.
using WalkedTypes = std::conditional_t<kTarget.narrow_floats, FloatTypes, Types<float>>;

using ShortTypes = Types<std::uint16_t, std::int16_t>;
// 8-bit samples, and sums of any integers.
using SummedTypes = Types<std::uint8_t, std::int8_t, float>;

// Most kernels convert on one side only: `make.operator()<In, Out>()` has float32 on the other.
template <class Ins, class Outs, class Make>
auto find_conversion(const Conversion& types, Make make) {
  if (types.dst_type == DataType::float32) {
    return Ins::find(types.src_type,
                     [&]<class In>() { return make.template operator()<In, float>(); });
  }
  return Outs::find(types.dst_type,
                    [&]<class Out>() { return make.template operator()<float, Out>(); });
}

// The same for a kernel that may also keep a narrow type.
template <class Ins, class Outs, class Make>
auto find_conversion_or_same(const Conversion& types, Make make) {
  if (types.src_type != types.dst_type) return find_conversion<Ins, Outs>(types, make);
  return Outs::find(types.src_type, [&]<class T>() { return make.template operator()<T, T>(); });
}

}  // namespace respool::RESPOOL_TARGET
