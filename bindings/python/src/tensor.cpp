#include "tensor.hpp"

#include <cstddef>
#include <span>
#include <string>
#include <utility>

#include "errors.hpp"
#include "numpy.hpp"
#include "respool/operators.hpp"

namespace respool::python {
namespace {

const char* type_family(nb::dlpack::dtype type) {
  using Code = nb::dlpack::dtype_code;
  switch (static_cast<Code>(type.code)) {
    case Code::Int:
      return "int";
    case Code::UInt:
      return "uint";
    case Code::Float:
      return "float";
    case Code::Bfloat:
      return "bfloat";
    case Code::Complex:
      return "complex";
    default:
      return "other";
  }
}

DataType dlpack_type(nb::dlpack::dtype type, const char* name) {
  if (type == nb::dtype<bool>()) return DataType::boolean;
  const Result<DataType> parsed = parse<DataType>(type_family(type) + std::to_string(type.bits));
  if (parsed && type.lanes == 1) return *parsed;
  raise(PyExc_ValueError, "%s has an unsupported dtype (DLPack code %d, %d bits, %d lanes)", name,
        type.code, type.bits, type.lanes);
}

nb::ndarray<nb::ro> lease_of(nb::handle object, const char* name, Access access) {
  nb::ndarray<> writable;
  if (access == Access::write && nb::try_cast(object, writable, false)) {
    return nb::ndarray<nb::ro>(writable);
  }
  nb::ndarray<nb::ro> readable;
  if (!nb::try_cast(object, readable, false)) {
    // nanobind hides why a producer refused, so ask it again.
    if (nb::hasattr(object, "__dlpack__")) object.attr("__dlpack__")();
    raise(PyExc_TypeError, "%s must be a NumPy array or a DLPack tensor, not %s", name,
          Py_TYPE(object.ptr())->tp_name);
  }
  if (access == Access::write) raise(PyExc_ValueError, "%s is read-only", name);
  return readable;
}

Tensor borrow_dlpack(nb::handle object, const char* name, Access access) {
  nb::ndarray<nb::ro> lease = lease_of(object, name, access);
  const int device = lease.device_type();
  if (device != nb::device::cpu::value && device != nb::device::cuda_host::value &&
      device != nb::device::rocm_host::value) {
    raise(PyExc_ValueError, "%s is on DLPack device type %d; it must be in CPU memory", name,
          device);
  }
  const Layout layout{dlpack_type(lease.dtype(), name), std::span(lease.shape_ptr(), lease.ndim()),
                      std::span(lease.stride_ptr(), lease.ndim())};
  return {{const_cast<void*>(lease.data()), layout}, nb::borrow(object), std::move(lease)};
}

}  // namespace

Tensor borrow_tensor(nb::handle object, const char* name, Access access) {
  return is_array(object) ? borrow_array(object, name, access)
                          : borrow_dlpack(object, name, access);
}

}  // namespace respool::python
