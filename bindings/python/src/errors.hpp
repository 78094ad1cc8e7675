// Turns failures into Python exceptions.
#pragma once

#include <nanobind/nanobind.h>

#include <utility>

#include "respool/status.hpp"

namespace respool::python {

namespace nb = nanobind;

// `format` is that of PyUnicode_FromFormat, where %R is an object's repr() and %S its str(). It
// replaces any pending exception.
template <class... Args>
[[noreturn]] void raise(PyObject* type, const char* format, Args... args) {
  PyErr_Clear();
  PyErr_Format(type, format, args...);
  throw nb::python_error();
}

inline void check(const Status& status) {
  if (status.ok()) return;
  const bool out_of_memory = status.code() == StatusCode::out_of_memory;
  raise(out_of_memory ? PyExc_MemoryError : PyExc_ValueError, "%s", status.message());
}

template <class T>
T checked(Result<T>&& result) {
  check(result.status());
  return *std::move(result);
}

// Takes a new reference from a C API call, or rethrows its failure.
inline nb::object checked(PyObject* result) {
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

}  // namespace respool::python
