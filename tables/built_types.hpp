// The element types that this build takes, as the CMake option RESPOOL_TYPES chose them.
#pragma once

#include "respool/tensor.hpp"
#include "tables/types.hpp"

// Only a build with some of the types depends on its operators here. With all the types, a kernel
// compiles to the same object whichever operators are built.
#ifdef RESPOOL_TYPES
#include "tables/built_operators.hpp"
#endif

namespace respool {

#ifdef RESPOOL_TYPES

inline constexpr auto kBuiltTypes = [] {
  using enum DataType;
  return std::array{RESPOOL_TYPES};
}();

// Whether calls on tensors of one type usually compute in lanes of another.
constexpr bool usually_computes_in(DataType tensor, DataType lanes) {
  const bool pools = is_built(OperatorGroup::pool);
  // The maximum of bools is that of their bytes.
  if (lanes == DataType::uint8) return pools && tensor == DataType::boolean;
  if (lanes == DataType::int16) return is_8_bit_integer(tensor);
  if (lanes == DataType::int32) return pools && is_16_bit_integer(tensor);
  if (lanes != DataType::float64) return false;
  // The sum of a large plane of bytes has more digits than float32, and so has a long filter over
  // any wider integer. The scalar kernels serve the rare attributes that need float64 for other
  // types, such as an Lp norm with p below 1.
  if (is_8_bit_integer(tensor)) return pools;
  return is_integer(tensor) && (pools || is_built(OperatorGroup::resize));
}

// Whether a caller's input, output or coordinates may have this type.
constexpr bool is_built(DataType type) {
  bool listed = false;
  for (const DataType entry : kBuiltTypes) listed |= entry == type;
  return listed;
}

// Whether vector kernels load or store this type, in a caller's tensor or in scratch.
constexpr bool has_kernels_for(DataType type) {
  bool needed = type == DataType::float32 || is_built(type);
  for (const DataType entry : kBuiltTypes) needed |= usually_computes_in(entry, type);
  return needed;
}

#else

constexpr bool is_built(DataType /*type*/) { return true; }
constexpr bool has_kernels_for(DataType /*type*/) { return true; }

#endif

// Whether a caller's tensor may have this type, and it is a 16-bit integer. Filters over bytes keep
// int16 in scratch too, so has_kernels_for() alone would build 16-bit resizes that nothing can
// call.
constexpr bool is_16_bit_sample(DataType type) { return is_16_bit_integer(type) && is_built(type); }

}  // namespace respool
