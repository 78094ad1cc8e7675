// Memory orders: how a result is laid out, and whether a tensor fits a plan.
#pragma once

#include <string>

#include "respool/tensor.hpp"

namespace respool::python {

// A layout without gaps whose axes lie in memory in the same order as those of `model`.
Layout dense_like(const Layout& model, DataType type, const Dims& shape);

// A layout without gaps in C's order.
Layout row_major(DataType type, const Dims& shape);

// Whether both put the same elements at the same offsets.
bool equivalent(const Layout& a, const Layout& b);

// "float32 of shape (2, 3) with strides (12, 4)". The strides are in bytes, as NumPy shows them.
std::string describe(const Layout& layout);

}  // namespace respool::python
