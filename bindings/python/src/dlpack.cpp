#include "dlpack.hpp"

#include <dlpack/dlpack.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "errors.hpp"
#include "respool/operators.hpp"
#include "torch.hpp"

namespace respool::python {
namespace {

// What a producer lends. Its capsule stays unconsumed, so dropping it ends the loan.
struct Export {
  DLTensor tensor;
  std::uint64_t flags = 0;
  nb::object capsule{};
};

template <class Content>
const Content* content_of(nb::handle capsule, const char* label) {
  if (PyCapsule_IsValid(capsule.ptr(), label) == 0) return nullptr;
  return static_cast<const Content*>(PyCapsule_GetPointer(capsule.ptr(), label));
}

// PyTorch's __dlpack__() takes microseconds, and its table of C functions a tenth of that. But the
// table knows nothing of subclasses, gradients or lazy conjugation, so it serves only plain
// tensors.
std::optional<Export> export_quickly(nb::handle object) {
  if (!is_plain_torch_tensor(object)) return std::nullopt;
  static const auto* const table = content_of<DLPackExchangeAPI>(
      nb::getattr(object.type(), "__dlpack_c_exchange_api__", nb::none()), "dlpack_exchange_api");
  if (table == nullptr || table->header.version.major != DLPACK_MAJOR_VERSION) return std::nullopt;
  const auto describe = table->dltensor_from_py_object_no_sync;
  DLTensor tensor;
  if (describe == nullptr || describe(object.ptr(), &tensor) != 0) {
    PyErr_Clear();
    return std::nullopt;
  }
  if (tensor.dtype.code == kDLComplex) return std::nullopt;
  return Export{tensor};
}

// Such as a Pillow image, a pandas frame or a list.
bool is_array_like(nb::handle object) {
  return nb::hasattr(object.type(), "__array_interface__") ||
         nb::hasattr(object.type(), "__array__") || nb::isinstance<nb::list>(object) ||
         nb::isinstance<nb::tuple>(object);
}

nb::object ask_for_capsule(nb::handle object, const char* name, Access access) {
  const nb::object method = nb::getattr(object, "__dlpack__", nb::none());
  if (method.is_none()) {
    // A converted `out` might be a copy, and the result would be lost.
    const bool convert = access == Access::read && is_array_like(object);
    raise(PyExc_TypeError, "%s must be a NumPy array or a DLPack tensor, not %s%s", name,
          Py_TYPE(object.ptr())->tp_name, convert ? "; convert it with np.asarray()" : "");
  }
  nb::dict options;
  options["max_version"] = nb::make_tuple(DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION);
  if (access == Access::write) options["copy"] = false;
  // An older producer lacks the later keywords.
  for (const char* newest : {"copy", "max_version"}) {
    if (!options.contains(newest)) continue;
    try {
      return method(**options);
    } catch (const nb::python_error& error) {
      if (!error.matches(PyExc_TypeError)) throw;
      nb::del(options[newest]);
    }
  }
  return method();
}

Export export_capsule(nb::handle object, const char* name, Access access) {
  const nb::object capsule = ask_for_capsule(object, name, access);
  if (const auto* old = content_of<DLManagedTensor>(capsule, "dltensor")) {
    return {old->dl_tensor, 0, capsule};
  }
  const auto* managed = content_of<DLManagedTensorVersioned>(capsule, "dltensor_versioned");
  if (managed == nullptr || managed->version.major != DLPACK_MAJOR_VERSION) {
    raise(PyExc_TypeError, "%s.__dlpack__() did not return a DLPack capsule", name);
  }
  return {managed->dl_tensor, managed->flags, capsule};
}

Export export_checked(nb::handle object, const char* name, Access access) {
  Export lent = export_capsule(object, name, access);
  if (access == Access::read) return lent;
  if ((lent.flags & DLPACK_FLAG_BITMASK_READ_ONLY) != 0) {
    raise(PyExc_ValueError, "%s is read-only", name);
  }
  // Not every producer owns up to a copy, but two copies cannot share an address.
  if ((lent.flags & DLPACK_FLAG_BITMASK_IS_COPIED) != 0 ||
      export_capsule(object, name, access).tensor.data != lent.tensor.data) {
    raise(PyExc_BufferError, "%s exports a copy of itself, so the result would be lost", name);
  }
  return lent;
}

const char* type_family(DLDataType type) {
  switch (type.code) {
    case kDLInt:
      return "int";
    case kDLUInt:
      return "uint";
    case kDLFloat:
      return "float";
    case kDLBfloat:
      return "bfloat";
    case kDLComplex:
      return "complex";
    default:
      return "other";
  }
}

DataType dlpack_type(DLDataType type, const char* name) {
  if (type.code == kDLBool && type.bits == 8 && type.lanes == 1) return DataType::boolean;
  const Result<DataType> parsed = parse<DataType>(type_family(type) + std::to_string(type.bits));
  if (parsed && type.lanes == 1) return *parsed;
  raise(PyExc_ValueError, "%s has an unsupported dtype (DLPack code %d, %d bits, %d lanes)", name,
        type.code, type.bits, type.lanes);
}

// Before DLPack 1.2, null strides mean dense and row-major.
Dims strides_of(const DLTensor& tensor, const Dims& shape) {
  if (tensor.strides != nullptr) return std::span(tensor.strides, shape.size());
  Dims strides = shape;
  std::uint64_t stride = 1;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    strides[axis] = static_cast<std::int64_t>(stride);
    stride *= static_cast<std::uint64_t>(shape[axis]);
  }
  return strides;
}

View view_of(const DLTensor& tensor, const char* name) {
  const DLDeviceType device = tensor.device.device_type;
  if (device != kDLCPU && device != kDLCUDAHost && device != kDLROCMHost) {
    raise(PyExc_ValueError, "%s is on DLPack device type %d; it must be in CPU memory", name,
          static_cast<int>(device));
  }
  const Dims shape = std::span(tensor.shape, static_cast<std::size_t>(tensor.ndim));
  auto* base = static_cast<std::byte*>(tensor.data);
  return {base == nullptr ? nullptr : base + tensor.byte_offset,
          {dlpack_type(tensor.dtype, name), shape, strides_of(tensor, shape)}};
}

}  // namespace

Tensor borrow_dlpack(nb::handle object, const char* name, Access access) {
  std::optional<Export> lent = export_quickly(object);
  if (!lent) lent = export_checked(object, name, access);
  Tensor tensor{view_of(lent->tensor, name), nb::borrow(object), std::move(lent->capsule)};
  if (is_torch_tensor(object)) {
    check_not_negated(object, name);
    if (!has_memory(object, tensor.view)) tensor.view.data = nullptr;
  }
  return tensor;
}

}  // namespace respool::python
