#include "numpy.hpp"

#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#include <numpy/arrayobject.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "errors.hpp"

namespace respool::python {
namespace {

struct TypeNumber {
  DataType type;
  int number;
};

// The last two are C's other spelling of 64 bits, which NumPy numbers separately.
constexpr auto kTypeNumbers = std::to_array<TypeNumber>({
    {DataType::float32, NPY_FLOAT32},
    {DataType::uint8, NPY_UINT8},
    {DataType::int8, NPY_INT8},
    {DataType::float16, NPY_FLOAT16},
    {DataType::int64, NPY_INT64},
    {DataType::float64, NPY_FLOAT64},
    {DataType::uint16, NPY_UINT16},
    {DataType::int16, NPY_INT16},
    {DataType::uint32, NPY_UINT32},
    {DataType::int32, NPY_INT32},
    {DataType::uint64, NPY_UINT64},
    {DataType::boolean, NPY_BOOL},
    {DataType::complex64, NPY_COMPLEX64},
    {DataType::complex128, NPY_COMPLEX128},
    {DataType::int64, NPY_LONGLONG},
    {DataType::uint64, NPY_ULONGLONG},
});

PyArrayObject* as_array(nb::handle object) {
  return reinterpret_cast<PyArrayObject*>(object.ptr());
}

int number_of(DataType type) {
  for (const TypeNumber& entry : kTypeNumbers) {
    if (entry.type == type) return entry.number;
  }
  // ml_dtypes is optional, and NumPy numbers its types when it is imported.
  static int bfloat16 = NPY_NOTYPE;
  if (bfloat16 == NPY_NOTYPE) {
    const nb::object scalar_type = nb::module_::import_("ml_dtypes").attr("bfloat16");
    bfloat16 = nb::cast<int>(nb::module_::import_("numpy").attr("dtype")(scalar_type).attr("num"));
  }
  return bfloat16;
}

DataType type_of(PyArray_Descr* descriptor, const char* name) {
  for (const TypeNumber& entry : kTypeNumbers) {
    if (entry.number == descriptor->type_num) return entry.type;
  }
  if (std::string_view(descriptor->typeobj->tp_name).ends_with("bfloat16")) {
    return DataType::bfloat16;
  }
  raise(PyExc_ValueError,
        "%s: dtype %S is not supported; use an integer, bool, float16, bfloat16, float32, "
        "float64, complex64 or complex128",
        name, descriptor);
}

// False for the other byte order, and for a field of packed records.
bool has_plain_elements(PyArrayObject* array) {
  npy_intp stride_bits = 0;
  for (int axis = 0; axis < PyArray_NDIM(array); ++axis) {
    if (PyArray_DIM(array, axis) > 1) stride_bits |= PyArray_STRIDE(array, axis);
  }
  return PyArray_ISNOTSWAPPED(array) && stride_bits % PyArray_ITEMSIZE(array) == 0;
}

nb::object plain_copy(PyArrayObject* array) {
  PyArray_Descr* native = PyArray_DescrFromType(PyArray_TYPE(array));
  return checked(PyArray_FromArray(array, native, NPY_ARRAY_ENSURECOPY));
}

void check_writable(PyArrayObject* array, const char* name) {
  if (PyArray_FailUnlessWriteable(array, name) != 0) throw nb::python_error();
  if (!has_plain_elements(array)) {
    raise(PyExc_ValueError, "%s must have native byte order and strides of whole elements", name);
  }
}

}  // namespace

void import_numpy() {
  if (PyArray_ImportNumPyAPI() != 0) throw nb::python_error();
}

bool is_array(nb::handle object) {
  if (PyArray_CheckExact(object.ptr()) != 0) return true;
  if (PyArray_Check(object.ptr()) == 0) return false;
  const nb::handle ndarray(&PyArray_Type);
  return nb::getattr(object.type(), "__dlpack__").is(nb::getattr(ndarray, "__dlpack__"));
}

Tensor borrow_array(nb::handle object, const char* name, Access access) {
  Tensor tensor{.object = nb::borrow(object)};
  Layout& layout = tensor.view.layout;
  layout.type = type_of(PyArray_DESCR(as_array(object)), name);
  if (access == Access::write) {
    check_writable(as_array(object), name);
  } else if (!has_plain_elements(as_array(object))) {
    tensor.object = plain_copy(as_array(object));
  }
  PyArrayObject* array = as_array(tensor.object);
  tensor.view.data = PyArray_DATA(array);
  for (int axis = 0; axis < PyArray_NDIM(array); ++axis) {
    layout.shape.push_back(PyArray_DIM(array, axis));
    layout.strides.push_back(PyArray_STRIDE(array, axis) / PyArray_ITEMSIZE(array));
  }
  return tensor;
}

void check_not_masked(nb::handle object, const char* name) {
  if (PyArray_CheckExact(object.ptr()) != 0 || PyArray_Check(object.ptr()) == 0) return;
  if (!nb::bool_(nb::module_::import_("numpy.ma").attr("is_masked")(object))) return;
  raise(PyExc_ValueError,
        "%s has masked elements, and respool knows no masks; give them a value with "
        "numpy.ma.filled(), or drop the mask with numpy.ma.getdata()",
        name);
}

Tensor allocate_array(const Layout& layout) {
  const List<npy_intp> shape = layout.shape;
  List<npy_intp> byte_strides;
  for (const std::int64_t stride : layout.strides) {
    byte_strides.push_back(
        static_cast<npy_intp>(static_cast<std::size_t>(stride) * element_size(layout.type)));
  }
  const nb::object array =
      checked(PyArray_New(&PyArray_Type, static_cast<int>(shape.size()), shape.data(),
                          number_of(layout.type), byte_strides.data(), nullptr, 0, 0, nullptr));
  return {{PyArray_DATA(as_array(array)), layout}, array};
}

DataType read_dtype(nb::handle object, const char* name) {
  // NumPy knows this name only after ml_dtypes is imported.
  if (nb::isinstance<nb::str>(object) &&
      PyUnicode_CompareWithASCIIString(object.ptr(), "bfloat16") == 0) {
    return DataType::bfloat16;
  }
  PyArray_Descr* descriptor = nullptr;
  if (PyArray_DescrConverter(object.ptr(), &descriptor) != NPY_SUCCEED) {
    raise(PyExc_ValueError, "%s is %R; expected a NumPy dtype or its name", name, object.ptr());
  }
  const nb::object owner = nb::steal(reinterpret_cast<PyObject*>(descriptor));
  return type_of(descriptor, name);
}

}  // namespace respool::python
