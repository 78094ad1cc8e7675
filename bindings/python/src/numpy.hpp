// NumPy arrays, through NumPy's C interface: unlike DLPack it knows ml_dtypes' bfloat16, and it
// takes nanoseconds.
#pragma once

#include <nanobind/nanobind.h>

#include "respool/tensor.hpp"
#include "tensor.hpp"

namespace respool::python {

// Call it once, before the others.
void import_numpy();

// False for a subclass with a __dlpack__ of its own, which has the say on how it is lent.
bool is_array(nb::handle object);
Tensor borrow_array(nb::handle object, const char* name, Access access);

// Refuses a masked array that hides an element. Any other object passes.
void check_not_masked(nb::handle object, const char* name);

// `layout` has no gaps and no negative strides.
Tensor allocate_array(const Layout& layout);

// Reads anything that numpy.dtype() accepts, or "bfloat16".
DataType read_dtype(nb::handle object, const char* name);

}  // namespace respool::python
