// What every vector kernel starts from. The build compiles the kernels once for each target, which
// it names in RESPOOL_TARGET, and no instruction of that target leaks into other code. A family's
// files are compiled in one batch, so even their private names must differ.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "kernels/finders.hpp"
#include "kernels/simd/find.hpp"
#include "kernels/simd/highway.hpp"
#include "tables/portable.hpp"
#include "tables/types.hpp"

// A lambda needs its target spelled out, and is only a way to share a loop's body.
#define RESPOOL_BODY RESPOOL_ALWAYS_INLINE HWY_ATTR

namespace respool::RESPOOL_TARGET {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::ScalableTag<float>;
using Doubles = hn::ScalableTag<double>;
using Bytes = hn::ScalableTag<std::uint8_t>;

// The lanes that compute with a float type.
template <class T>
using FloatLanesFor = std::conditional_t<std::is_same_v<T, double>, Doubles, Floats>;

template <class D>
inline constexpr std::int64_t kLanes = hn::MaxLanes(D{});

inline constexpr std::int64_t kWidth = kLanes<Floats>;

static_assert(kTarget.bytes == kLanes<Bytes>);

// These have no instructions for float16, nor shifts that differ by lane.
inline constexpr bool kIsBasic = HWY_TARGET == HWY_SSE4 || HWY_TARGET == HWY_WASM;

inline constexpr bool kIsNeon = HWY_ARCH_ARM;

inline constexpr int kRegisters = kTarget.masks || kIsNeon ? 32 : 16;

}  // namespace respool::RESPOOL_TARGET
