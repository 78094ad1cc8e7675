// A Keyword is one `name=value` of a call. The read() overloads convert it to a field's type.
// They check only that the value fits that type: the library judges its meaning.
#pragma once

#include <nanobind/nanobind.h>

#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>
#include <type_traits>
#include <vector>

#include "errors.hpp"
#include "respool/operators.hpp"

namespace respool::python {

struct Keyword {
  const char* name;
  nb::handle value;

  [[nodiscard]] bool is(const char* wanted) const {
    return *name == *wanted && std::strcmp(name, wanted) == 0;
  }

  // Whether this keyword is called `wanted`. If so it fills `field`, unless it is None.
  template <class Field>
  bool sets(const char* wanted, Field& field) const {
    if (!is(wanted)) return false;
    if (!value.is_none()) read(*this, field);
    return true;
  }
};

void read(const Keyword& keyword, bool& field);
void read(const Keyword& keyword, std::int32_t& field);
void read(const Keyword& keyword, std::int64_t& field);
void read(const Keyword& keyword, float& field);
void read(const Keyword& keyword, double& field);
void read(const Keyword& keyword, Scale& field);
void read(const Keyword& keyword, std::string_view& field);
void read(const Keyword& keyword, std::optional<DataType>& field);
void read(const Keyword& keyword, nb::handle& field);

bool is_sequence(nb::handle value);

// The entries of a list, tuple, array or other sequence.
nb::tuple entries(const Keyword& keyword);

// One number or a sequence of them.
template <class T>
void read(const Keyword& keyword, std::vector<T>& field) {
  if (!is_sequence(keyword.value)) return read(keyword, field.emplace_back());
  for (const nb::handle entry : entries(keyword)) read({keyword.name, entry}, field.emplace_back());
}

template <class T>
void read(const Keyword& keyword, List<T>& field) {
  for (const nb::handle entry : entries(keyword)) {
    T value{};
    read({keyword.name, entry}, value);
    field.push_back(value);
  }
}

template <class Enum>
requires std::is_enum_v<Enum>
void read(const Keyword& keyword, Enum& field) {
  std::string_view text;
  read(keyword, text);
  field = checked(parse<Enum>(text));
}

template <class T>
void read(const Keyword& keyword, std::optional<T>& field) {
  read(keyword, field.emplace());
}

}  // namespace respool::python
