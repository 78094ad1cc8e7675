// A Tensor is a Python object's memory, described for respool and kept alive.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <cstdint>

#include "respool/tensor.hpp"

namespace respool::python {

namespace nb = nanobind;

struct Tensor {
  View view{};  // Its strides are always spelled out.
  nb::object object{};
  nb::ndarray<nb::ro> lease{};  // What a DLPack producer exported.
};

enum class Access : std::uint8_t { read, write };

// Borrows a NumPy array or a DLPack tensor. Errors call it `name`.
Tensor borrow_tensor(nb::handle object, const char* name, Access access);

}  // namespace respool::python
