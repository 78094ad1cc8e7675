// The operators that this build has, as the CMake option RESPOOL_OPERATORS chose them.
//
// The sources of the others are not compiled. So shared code calls into a group only under
// `if constexpr (is_built(group))`, and only once check_built() has passed.
#pragma once

#include <array>

#include "respool/plan.hpp"

namespace respool {

// The entries of the option, as in cmake/Parts.cmake.
enum class OperatorGroup { resize, pool, sample, unpool, labels, yuv };
inline constexpr std::array kOperatorGroupNames{"resize", "pool",   "sample",
                                                "unpool", "labels", "yuv"};

constexpr bool is_built([[maybe_unused]] OperatorGroup group) {
#ifdef RESPOOL_OPERATORS
  using enum OperatorGroup;
  bool listed = false;
  for (const OperatorGroup entry : {RESPOOL_OPERATORS}) listed |= entry == group;
  return listed;
#else
  return true;
#endif
}

OperatorGroup group_of(const Operator& op);

// These refuse what the build left out, and name the option that brings it back. The second also
// checks the types of the layouts, which must be DataTypes.
Status check_built(const Operator& op);
Status check_built(const Operator& op, const Layouts& layouts);

}  // namespace respool
