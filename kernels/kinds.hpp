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
  X(Weigh)               \
  X(Along)               \
  X(BytePixels)          \
  X(WeighBytes)          \
  X(AlongBytes)          \
  X(Unpack)              \
  X(Pool)                \
  X(Pairs)               \
  X(Stepped)             \
  X(Sliding)             \
  X(Reduce)              \
  X(Argmax)              \
  X(Locate)              \
  X(Indices)             \
  X(Shuffle)             \
  X(Copy)                \
  X(Regroup)             \
  X(Transpose)           \
  X(Convert)             \
  X(Finishing)           \
  X(Unzip)

namespace respool {

#define RESPOOL_DECLARE_PARAMS(Name) struct Name;
RESPOOL_KINDS(RESPOOL_DECLARE_PARAMS)
#undef RESPOOL_DECLARE_PARAMS

// Picks the kernel for these parameters, which a pass has found to be legal.
template <class Params>
using Finder = Kernel<Params> (*)(const Params&);

// A target's kernels: a Finder for each kind.
#define RESPOOL_FINDER(Name) std::tuple<Finder<Name>>{},
using KernelSet = decltype(std::tuple_cat(RESPOOL_KINDS(RESPOOL_FINDER) std::tuple<>{}));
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

  friend constexpr bool operator==(const Vectors&, const Vectors&) = default;
};

inline constexpr Vectors kSse4Vectors{16, 16, false, false, false};
inline constexpr Vectors kAvx2Vectors{32, 16, false, false};
inline constexpr Vectors kAvx512Vectors{64, 16, true, false};
inline constexpr Vectors kAvx512VbmiVectors{64, 64, true, false};
inline constexpr Vectors kNeonVectors{16, 16, false, true};

}  // namespace respool
