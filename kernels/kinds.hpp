// The one list of the kinds of pass. A kind called Name is three files:
//   kernels/params/name.hpp    struct Name: what its kernels need to know
//   kernels/vector/name.cpp    its kernels, and `Kernel<Name> find(const Name&)`
//   dispatch/passes/name.cpp   kName: when it is legal, its cost, its needs, and how to prepare it
#pragma once

#include <tuple>

#include "kernels/kernel.hpp"

#define RESPOOL_KINDS(X) \
  X(WeighPixels)         \
  X(WeighPlanes)         \
  X(PoolPixels)          \
  X(PoolPlanes)          \
  X(Halve)               \
  X(Shrink)              \
  X(Sparse)              \
  X(Weigh)               \
  X(Along)               \
  X(AlongDirect)         \
  X(BytePixels)          \
  X(WeighBytes)          \
  X(AlongBytes)          \
  X(Quarter)             \
  X(TurnBytes)           \
  X(Unpack)              \
  X(Pool)                \
  X(Pairs)               \
  X(Stepped)             \
  X(Sliding)             \
  X(Running)             \
  X(Scan)                \
  X(Reduce)              \
  X(Argmax)              \
  X(Locate)              \
  X(Indices)             \
  X(Twice)               \
  X(Shuffle)             \
  X(Copy)                \
  X(Regroup)             \
  X(Transpose)           \
  X(Convert)             \
  X(Finishing)           \
  X(Unzip)

// RoiAlign, GridSample and MaxUnpool call these kernels themselves, so they have no file in
// passes/.
#define RESPOOL_KERNELS(X) \
  RESPOOL_KINDS(X)         \
  X(FoldBins)              \
  X(Neighbours)            \
  X(Blend)                 \
  X(Strays)                \
  X(Spread)

namespace respool {

#define RESPOOL_DECLARE_PARAMS(Name) struct Name;
RESPOOL_KERNELS(RESPOOL_DECLARE_PARAMS)
#undef RESPOOL_DECLARE_PARAMS

// Picks the kernel for these parameters, which a pass has found to be legal.
template <class Params>
using Finder = Kernel<Params> (*)(const Params&);

// A target's kernels: a Finder for each kind.
#define RESPOOL_FINDER(Name) std::tuple<Finder<Name>>{},
using KernelSet = decltype(std::tuple_cat(RESPOOL_KERNELS(RESPOOL_FINDER) std::tuple<>{}));
#undef RESPOOL_FINDER

// What a target's kernels can do. Unlike its Tuning, these facts decide what is legal.
struct Vectors {
  std::int64_t bytes = 0;  // Zero for the scalar fallback.
  // How far apart the sources of one vector of shuffled bytes may lie.
  std::int64_t byte_window = 0;
  // Whether a partial vector loads and stores in one instruction.
  bool masks = false;
  // Whether the plain maximum of floats returns a NaN. If not, see nan_watch.hpp.
  bool max_keeps_nan = true;
  // Whether the kernels that fold two axes at once take 16-bit floats too.
  bool narrow_floats = true;
  // Whether one instruction adds the products of neighbouring 16-bit lanes. NEON's add each
  // product to a sum of its own.
  bool adds_pairs = true;
  // Whether one shuffle of bytes can also pick from two windows in a row.
  bool joins_windows = false;

  friend constexpr bool operator==(const Vectors&, const Vectors&) = default;
};

inline constexpr Vectors kSse4Vectors{
    .bytes = 16, .byte_window = 16, .max_keeps_nan = false, .narrow_floats = false};
inline constexpr Vectors kAvx2Vectors{.bytes = 32, .byte_window = 16, .max_keeps_nan = false};
inline constexpr Vectors kAvx512Vectors{
    .bytes = 64, .byte_window = 16, .masks = true, .max_keeps_nan = false};
inline constexpr Vectors kAvx512VbmiVectors{
    .bytes = 64, .byte_window = 64, .masks = true, .max_keeps_nan = false, .joins_windows = true};
inline constexpr Vectors kNeonVectors{
    .bytes = 16, .byte_window = 16, .adds_pairs = false, .joins_windows = true};
inline constexpr Vectors kWasmVectors{.bytes = 16, .byte_window = 16, .narrow_floats = false};

}  // namespace respool
