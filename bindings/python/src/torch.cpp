#include "torch.hpp"

#include <cstdint>

#include "errors.hpp"

namespace respool::python {
namespace {

// Null until the program has imported PyTorch.
PyTypeObject* tensor_type() {
  static PyTypeObject* type = nullptr;
  if (type != nullptr) return type;
  const nb::handle torch = PyDict_GetItemString(PyImport_GetModuleDict(), "torch");
  if (!torch) return nullptr;
  nb::object found = nb::getattr(torch, "Tensor", nb::none());
  if (found.is_type()) type = reinterpret_cast<PyTypeObject*>(found.release().ptr());
  return type;
}

// Python finds an attribute soonest by an interned name. These last as long as the process.
nb::handle interned(const char* name) {
  return checked(PyUnicode_InternFromString(name)).release();
}

}  // namespace

bool is_torch_tensor(nb::handle object) {
  return tensor_type() != nullptr && PyObject_TypeCheck(object.ptr(), tensor_type()) != 0;
}

bool is_plain_torch_tensor(nb::handle object) {
  static const nb::handle requires_grad = interned("requires_grad");
  return Py_TYPE(object.ptr()) == tensor_type() && object.attr(requires_grad).is(Py_False);
}

void check_not_negated(nb::handle tensor, const char* name) {
  static const nb::handle is_neg = interned("is_neg");
  if (!tensor.attr(is_neg)().is(Py_True)) return;
  raise(PyExc_BufferError, "%s has the negative bit set; use tensor.resolve_neg()", name);
}

void raise_version(nb::handle tensor) {
  // An import may let another thread run, so it must not happen inside a static's initialiser.
  static nb::handle increment_version;
  if (!increment_version) {
    const nb::module_ graph = nb::module_::import_("torch.autograd.graph");
    increment_version = nb::getattr(graph, "increment_version").release();
  }
  increment_version(tensor);
}

bool has_memory(nb::handle tensor, const View& exported) {
  static const nb::handle storage_offset = interned("storage_offset");
  const auto offset = nb::cast<std::uintptr_t>(nb::int_(tensor.attr(storage_offset)()));
  return reinterpret_cast<std::uintptr_t>(exported.data) !=
         offset * element_size(exported.layout.type);
}

}  // namespace respool::python
