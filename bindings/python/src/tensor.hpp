// A Tensor is a Python object's memory, described for respool and kept alive.
#pragma once

#include <nanobind/nanobind.h>

#include <cstdint>

#include "respool/tensor.hpp"

namespace respool::python {

namespace nb = nanobind;

struct Tensor {
  View view{};  // Its strides are always spelled out. Its data is null if it has no memory.
  nb::object object{};
  nb::object capsule{};  // What a DLPack producer exported.
};

enum class Access : std::uint8_t { read, write };

}  // namespace respool::python
