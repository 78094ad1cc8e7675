// Checks that several operators share.
#pragma once

#include <cstdint>

#include "respool/operators.hpp"
#include "respool/plan.hpp"
#include "tables/errors.hpp"
#include "tables/fraction.hpp"

namespace respool {

template <class Enum>
Status check_enum(const char* attribute, Enum value) {
  if (*name(value) != '\0') return {};
  return invalid("%s is %d, which is not one of its enum's values", attribute,
                 static_cast<int>(value));
}

Status check_count(const char* attribute, std::size_t count, std::size_t expected);

// Every entry lies between `least` and the largest extent.
Status check_entries(const char* attribute, const Dims& values, std::int64_t least);

// The rank, the extents and the element count are within the limits.
Status check_shape(const char* what, const Dims& shape);

Status check_same_shape(const char* what, const Dims& shape, const Dims& expected);

Status check_same_type(const Layouts& layouts);

// Replaces `length` by the host's `output_shape[axis]`, which may be one away.
Status adopt_host_length(const Dims& output_shape, std::size_t axis, std::int64_t& length);

// Checks the type, shape and strides, and fills in strides that were left out.
Status complete_layout(const char* what, Layout& layout);
Status complete_layouts(Layouts& layouts);

bool is_empty(const Dims& shape);

}  // namespace respool
