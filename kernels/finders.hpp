// How planning reaches a kernel. A kernel's file is compiled once for each target, into a namespace
// such as respool::filter::avx2. There it defines `find(params)`, which returns the kernel for
// those parameters. The macros below declare those functions, beside the parameters' struct.
#pragma once

#include "kernels/kernel.hpp"
#include "kernels/vectors.hpp"
#include "respool/target.hpp"
#include "tables/built_types.hpp"

namespace respool {

// These hold what all families share on a target: kernels/simd/, or kernels/common/ for `scalar`.
namespace scalar {}
namespace sse4 {}
namespace avx2 {}
namespace avx512 {}
namespace avx512vbmi {}
namespace neon {}
namespace wasm {}

// Selects an overload of `find_on`.
template <Target>
struct On {};

// Whether a target has a vector kernel from one element type to another. `kTakes` is the rule that
// a kernel's header states for its types. Planning offers a pass only if this holds, and
// find_typed() compiles a kernel exactly where it holds, so the two cannot disagree.
template <auto kTakes, class... More>
constexpr bool has_typed_kernel(const Vectors& vectors, DataType src, DataType dst, More... more) {
  return has_kernels_for(src) && has_kernels_for(dst) && kTakes(vectors, src, dst, more...);
}

}  // namespace respool

#define RESPOOL_KERNELS_OF(target, Params)                                  \
  namespace target {                                                        \
  using namespace ::respool::target;                                        \
  Kernel<Params> find(const Params& params);                                \
  }                                                                         \
  inline Kernel<Params> find_on(On<Target::target>, const Params& params) { \
    return target::find(params);                                            \
  }

// The kernels in NAME.cpp, beside the header NAME.hpp.
#define RESPOOL_VECTOR_KERNELS(Params) \
  RESPOOL_KERNELS_OF(sse4, Params)     \
  RESPOOL_KERNELS_OF(avx2, Params)     \
  RESPOOL_KERNELS_OF(avx512, Params)   \
  RESPOOL_KERNELS_OF(neon, Params)     \
  RESPOOL_KERNELS_OF(wasm, Params)

// avx512vbmi adds only instructions for bytes. It compiles NAME.cpp again where the header has this
// line, and otherwise uses avx512's kernels.
#define RESPOOL_VBMI_KERNELS(Params) RESPOOL_KERNELS_OF(avx512vbmi, Params)

// The kernels in a file named *_scalar.cpp. They are plain C++, take any type and any strides, and
// define the bits that the vector kernels reproduce. Only the general kinds of pass have them.
#define RESPOOL_SCALAR_KERNELS(Params) RESPOOL_KERNELS_OF(scalar, Params)
