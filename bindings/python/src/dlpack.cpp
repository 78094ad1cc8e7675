#include "dlpack.hpp"

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>

#include "errors.hpp"
#include "respool/operators.hpp"

namespace respool::python {
namespace {

// The start of DLPack 1.3's DLPackExchangeAPI, a producer's table of C functions.
struct ExchangeApi {
  std::uint32_t major_version;
  std::uint32_t minor_version;
  const ExchangeApi* older;
  void (*allocate)();
  void (*export_managed)();
  void (*import_managed)();
  int (*describe)(void* object, nb::dlpack::dltensor* result);  // May be null.
};

// PyTorch's __dlpack__() takes microseconds, and its table a tenth of that. But the table does not
// refuse a tensor that tracks gradients or is lazily conjugated, so it serves only plain ones.
bool describe_quickly(nb::handle object, nb::dlpack::dltensor& tensor) {
  if (!nb::getattr(object, "requires_grad", nb::none()).is(Py_False)) return false;
  const nb::object table = nb::getattr(object.type(), "__dlpack_c_exchange_api__", nb::none());
  const auto* api =
      static_cast<const ExchangeApi*>(PyCapsule_GetPointer(table.ptr(), "dlpack_exchange_api"));
  if (api == nullptr || api->major_version != nb::dlpack::major_version ||
      api->describe == nullptr || api->describe(object.ptr(), &tensor) != 0) {
    PyErr_Clear();
    return false;
  }
  return tensor.dtype.code != static_cast<std::uint8_t>(nb::dlpack::dtype_code::Complex);
}

// nanobind could ask for the capsule itself, but it works around a producer's refusals.
nb::object export_capsule(nb::handle object, const char* name) {
  const nb::object method = nb::getattr(object, "__dlpack__", nb::none());
  if (method.is_none()) {
    raise(PyExc_TypeError, "%s must be a NumPy array or a DLPack tensor, not %s", name,
          Py_TYPE(object.ptr())->tp_name);
  }
  try {
    return method(nb::arg("max_version") =
                      nb::make_tuple(nb::dlpack::major_version, nb::dlpack::minor_version));
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_TypeError)) throw;
    return method();  // It predates DLPack 1.0.
  }
}

nb::ndarray<nb::ro> lease_of(nb::handle capsule, const char* name, Access access) {
  nb::ndarray<> writable;
  if (access == Access::write && nb::try_cast(capsule, writable, false)) {
    return nb::ndarray<nb::ro>(writable);
  }
  nb::ndarray<nb::ro> readable;
  if (!nb::try_cast(capsule, readable, false)) {
    raise(PyExc_TypeError, "%s.__dlpack__() did not return a DLPack capsule", name);
  }
  if (access == Access::write) raise(PyExc_ValueError, "%s is read-only", name);
  return readable;
}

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

View view_of(const nb::dlpack::dltensor& tensor, const char* name) {
  const int device = tensor.device.device_type;
  if (device != nb::device::cpu::value && device != nb::device::cuda_host::value &&
      device != nb::device::rocm_host::value) {
    raise(PyExc_ValueError, "%s is on DLPack device type %d; it must be in CPU memory", name,
          device);
  }
  const auto rank = static_cast<std::size_t>(tensor.ndim);
  return {static_cast<std::byte*>(tensor.data) + tensor.byte_offset,
          {dlpack_type(tensor.dtype, name), std::span(tensor.shape, rank),
           std::span(tensor.strides, rank)}};
}

}  // namespace

Tensor borrow_dlpack(nb::handle object, const char* name, Access access) {
  nb::dlpack::dltensor tensor;
  if (describe_quickly(object, tensor)) return {view_of(tensor, name), nb::borrow(object)};

  nb::ndarray<nb::ro> lease = lease_of(export_capsule(object, name), name, access);
  tensor = {.data = const_cast<void*>(lease.data()),
            .device = {lease.device_type(), lease.device_id()},
            .ndim = static_cast<std::int32_t>(lease.ndim()),
            .dtype = lease.dtype(),
            .shape = const_cast<std::int64_t*>(lease.shape_ptr()),
            .strides = const_cast<std::int64_t*>(lease.stride_ptr())};
  return {view_of(tensor, name), nb::borrow(object), std::move(lease)};
}

}  // namespace respool::python
