// What PyTorch knows about a tensor, but leaves out when it exports one through DLPack.
#pragma once

#include <nanobind/nanobind.h>

#include "tensor.hpp"

namespace respool::python {

// A torch.Tensor, or an instance of a subclass. It never imports PyTorch.
bool is_torch_tensor(nb::handle object);

// Of no subclass, and without gradients.
bool is_plain_torch_tensor(nb::handle object);

// Refuses a lazily negated tensor, whose memory holds the wrong sign.
void check_not_negated(nb::handle tensor, const char* name);

// Tells autograd that the tensor's elements have changed, as an in-place operator does. A backward
// pass that needs the old ones then fails, where it would otherwise give wrong gradients.
void raise_version(nb::handle tensor);

// False for fake, functional and zero tensors, and after the storage is freed. Slices of those
// export their offset from a null pointer, which looks like an address.
bool has_memory(nb::handle tensor, const View& exported);

}  // namespace respool::python
