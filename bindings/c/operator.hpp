#pragma once

#include <optional>

#include "bindings/c/reader.hpp"
#include "respool/respool.h"
#include "respool/respool.hpp"

namespace respool::c {

// respool_layouts cannot grow, so the layout of the coordinates travels with the operator.
struct Described {
  Operator op{};
  std::optional<Layout> coordinates{};
};

// Refuses only what C++ cannot express, such as null pointers, unknown strings and another
// operator's attributes. The core judges the values.
Described read_operator(Reader& reader, const respool_operator* given) noexcept;

}  // namespace respool::c
