// Tensors of other libraries, through DLPack.
#pragma once

#include <nanobind/nanobind.h>

#include "tensor.hpp"

namespace respool::python {

Tensor borrow_dlpack(nb::handle object, const char* name, Access access);

}  // namespace respool::python
