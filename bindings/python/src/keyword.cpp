#include "keyword.hpp"

#include <cstddef>
#include <utility>

#include "numpy.hpp"

namespace respool::python {
namespace {

[[noreturn]] void refuse(const Keyword& keyword, PyObject* error, const char* expected) {
  raise(error, "%s: expected %s, got %.80R", keyword.name, expected, keyword.value.ptr());
}

// Restates the pending failure of a numeric conversion, naming the keyword.
[[noreturn]] void refuse_number(const Keyword& keyword, const char* expected) {
  if (PyErr_ExceptionMatches(PyExc_OverflowError) != 0) {
    refuse(keyword, PyExc_ValueError, "a number that fits in 64 bits");
  }
  refuse(keyword, PyExc_TypeError, expected);
}

}  // namespace

// An array of rank 0 claims to be a sequence, but has no length.
bool is_sequence(nb::handle value) {
  if (PySequence_Check(value.ptr()) == 0) return false;
  if (nb::isinstance<nb::str>(value) || nb::isinstance<nb::bytes>(value)) return false;
  if (PySequence_Size(value.ptr()) >= 0) return true;
  PyErr_Clear();
  return false;
}

void read(const Keyword& keyword, bool& field) {
  for (PyObject* truth : {Py_True, Py_False}) {
    if (PyObject_RichCompareBool(keyword.value.ptr(), truth, Py_EQ) == 1) {
      field = truth == Py_True;
      return;
    }
    PyErr_Clear();
  }
  refuse(keyword, PyExc_ValueError, "0, 1, False or True");
}

void read(const Keyword& keyword, std::int32_t& field) {
  std::int64_t wide = 0;
  read(keyword, wide);
  if (!std::in_range<std::int32_t>(wide)) {
    refuse(keyword, PyExc_ValueError, "a number that fits in 32 bits");
  }
  field = static_cast<std::int32_t>(wide);
}

void read(const Keyword& keyword, std::int64_t& field) {
  field = PyLong_AsLongLong(keyword.value.ptr());
  if (field == -1 && PyErr_Occurred() != nullptr) refuse_number(keyword, "an integer");
}

void read(const Keyword& keyword, float& field) {
  double wide = 0;
  read(keyword, wide);
  field = static_cast<float>(wide);
}

void read(const Keyword& keyword, double& field) {
  field = PyFloat_AsDouble(keyword.value.ptr());
  if (field == -1 && PyErr_Occurred() != nullptr) refuse_number(keyword, "a number");
}

void read(const Keyword& keyword, Scale& field) {
  const nb::handle value = keyword.value;
  field.is_fraction = !nb::isinstance<nb::float_>(value) && !nb::isinstance<nb::int_>(value) &&
                      nb::hasattr(value, "denominator");
  if (field.is_fraction) {
    read({keyword.name, nb::getattr(value, "numerator")}, field.numerator);
    read({keyword.name, nb::getattr(value, "denominator")}, field.denominator);
  } else {
    read(keyword, field.float64);
    field.value = static_cast<float>(field.float64);
  }
}

// ONNX stores its strings as bytes.
void read(const Keyword& keyword, std::string_view& field) {
  if (nb::isinstance<nb::bytes>(keyword.value)) {
    const auto bytes = nb::borrow<nb::bytes>(keyword.value);
    field = {bytes.c_str(), bytes.size()};
    return;
  }
  Py_ssize_t size = 0;
  const char* text = PyUnicode_AsUTF8AndSize(keyword.value.ptr(), &size);
  if (text == nullptr) refuse(keyword, PyExc_TypeError, "a string");
  field = {text, static_cast<std::size_t>(size)};
}

void read(const Keyword& keyword, std::optional<DataType>& field) {
  field = read_dtype(keyword.value, keyword.name);
}

void read(const Keyword& keyword, nb::handle& field) { field = keyword.value; }

nb::tuple entries(const Keyword& keyword) {
  if (!is_sequence(keyword.value)) refuse(keyword, PyExc_TypeError, "a sequence of numbers");
  return nb::borrow<nb::tuple>(checked(PySequence_Tuple(keyword.value.ptr())));
}

}  // namespace respool::python
