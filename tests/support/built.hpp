// What the build under test was asked to leave out. The tests hear that from CMake, not from the
// library, so a library that refuses too much fails them.
#pragma once

#include "respool/respool.hpp"

namespace respool::test {

// The option that leaves this call out, "RESPOOL_OPERATORS" or "RESPOOL_TYPES". Null if it is
// built.
const char* left_out_by(const Operator& op, const Layouts& layouts);

}  // namespace respool::test
