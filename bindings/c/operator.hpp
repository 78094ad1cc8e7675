#pragma once

#include "bindings/c/reader.hpp"
#include "respool/respool.h"
#include "respool/respool.hpp"

namespace respool::c {

// Refuses only what C++ cannot express, such as null pointers, unknown strings and another
// operator's attributes. The core judges the values.
Operator read_operator(Reader& reader, const respool_operator* given) noexcept;

}  // namespace respool::c
