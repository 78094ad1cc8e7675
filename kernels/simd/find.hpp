// From the element types in a kernel's parameters to the instantiation that takes them.
#pragma once

#include <array>
#include <tuple>
#include <utility>

#include "kernels/finders.hpp"
#include "kernels/simd/highway.hpp"

namespace respool::RESPOOL_TARGET {

constexpr Vectors vectors_of_target() {
  if (HWY_TARGET == HWY_AVX3_DL) return kAvx512VbmiVectors;
  if (HWY_TARGET == HWY_AVX3) return kAvx512Vectors;
  if (HWY_TARGET == HWY_AVX2) return kAvx2Vectors;
  if (HWY_TARGET == HWY_WASM) return kWasmVectors;
  return HWY_TARGET == HWY_SSE4 ? kSse4Vectors : kNeonVectors;
}

inline constexpr Vectors kTarget = vectors_of_target();

// The types that vectors hold, and the C++ type of each.
inline constexpr std::array kElementTypes{DataType::float32,  DataType::float64, DataType::float16,
                                          DataType::bfloat16, DataType::uint8,   DataType::int8,
                                          DataType::uint16,   DataType::int16,   DataType::uint32,
                                          DataType::int32,    DataType::uint64,  DataType::int64};
template <std::size_t kIndex>
using ElementType =
    std::tuple_element_t<kIndex,
                         std::tuple<float, double, hwy::float16_t, hwy::bfloat16_t, std::uint8_t,
                                    std::int8_t, std::uint16_t, std::int16_t, std::uint32_t,
                                    std::int32_t, std::uint64_t, std::int64_t>>;

// The pairs of indices into kElementTypes for which this target has a kernel.
template <auto kTakes, auto... kMore>
inline constexpr auto kTypePairs = [] {
  struct {
    std::size_t count = 0;
    std::array<std::size_t, kElementTypes.size() * kElementTypes.size()> in{}, out{};
  } pairs;
  for (std::size_t in = 0; in < kElementTypes.size(); ++in) {
    for (std::size_t out = 0; out < kElementTypes.size(); ++out) {
      if (!has_typed_kernel<kTakes>(kTarget, kElementTypes[in], kElementTypes[out], kMore...))
        continue;
      pairs.in[pairs.count] = in;
      pairs.out[pairs.count++] = out;
    }
  }
  return pairs;
}();

// Returns `make.operator()<In, Out>()` for the two types. That is compiled only for the pairs that
// `kTakes(kTarget, src, dst, kMore...)` accepts, and any other pair gets null.
template <class Params, auto kTakes = Params::takes, auto... kMore, class Make>
Kernel<Params> find_typed([[maybe_unused]] const Conversion& types, [[maybe_unused]] Make make) {
  Kernel<Params> kernel = nullptr;
  [[maybe_unused]] const auto consider = [&]<std::size_t kIn, std::size_t kOut>() {
    if (types.src_type == kElementTypes[kIn] && types.dst_type == kElementTypes[kOut]) {
      kernel = make.template operator()<ElementType<kIn>, ElementType<kOut>>();
    }
  };
  [&]<std::size_t... kPair>(std::index_sequence<kPair...>) {
    (consider.template
     operator()<kTypePairs<kTakes, kMore...>.in[kPair], kTypePairs<kTakes, kMore...>.out[kPair]>(),
     ...);
  }
  (std::make_index_sequence<kTypePairs<kTakes, kMore...>.count>{});
  return kernel;
}

}  // namespace respool::RESPOOL_TARGET
