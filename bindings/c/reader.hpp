// A Reader turns the fields of a C struct into C++ values. It remembers its first failure, so that
// a whole struct can be read in one initialiser and checked once.
#pragma once

#include <algorithm>
#include <array>
#include <cstdarg>
#include <cstddef>
#include <cstdio>
#include <cstring>
#include <span>

#include "respool/respool.h"
#include "respool/respool.hpp"

namespace respool::c {

class Reader {
 public:
  void fail(StatusCode code, const char* format, ...) noexcept {
    if (!status_) return;
    std::array<char, sizeof(respool_error)> message;
    std::va_list values;
    va_start(values, format);
    std::vsnprintf(message.data(), message.size(), format, values);
    va_end(values);
    status_ = Status(code, message.data());
  }

  template <class T>
  bool present(const char* field, const T* pointer) noexcept {
    if (!pointer) fail(StatusCode::invalid_argument, "%s is null, but an address is needed", field);
    return pointer != nullptr;
  }

  // A copy of a struct that starts with its size. An older caller's is extended with zeros. A
  // newer caller's is accepted if it gives none of the fields that this version lacks.
  template <class Struct>
  Struct growable(const char* field, const Struct* given, std::size_t oldest_size) noexcept {
    constexpr std::size_t kLargestSize = 4096;
    Struct copy{};
    if (!present(field, given)) return copy;
    const std::size_t size = given->struct_size;
    if (size < oldest_size || size > kLargestSize) {
      fail(StatusCode::invalid_argument, "%s.struct_size is %zu, but must be the struct's sizeof",
           field, size);
      return copy;
    }
    const std::size_t known = std::min(size, sizeof copy);
    const auto* bytes = reinterpret_cast<const unsigned char*>(given);
    if (std::any_of(bytes + known, bytes + size, [](unsigned char byte) { return byte != 0; })) {
      fail(StatusCode::unsupported, "%s sets a field past byte %zu, which respool %s lacks", field,
           known, version());
    }
    std::memcpy(&copy, bytes, known);
    return copy;
  }

  // Whether a struct that ends in reserved pointers is there to be read. A newer caller's is
  // accepted if it gives none of the fields that a later version has put in their place.
  template <class Struct>
  bool understood(const char* field, const Struct* given) noexcept {
    if (!present(field, given)) return false;
    for (const void* entry : given->reserved) {
      if (entry == nullptr) continue;
      fail(StatusCode::unsupported,
           "%s sets a field that respool %s lacks; start the struct from zeros, or load a newer "
           "library",
           field, version());
      return false;
    }
    return true;
  }

  template <class Array>
  auto span(const char* field, const Array& array) noexcept {
    if (!array.data && array.size != 0) {
      fail(StatusCode::invalid_argument, "%s has size %zu, but its data is null", field,
           array.size);
    }
    return std::span(array.data, array.data ? array.size : 0);
  }

  // Reads no further than a List holds, which is already more than the core accepts.
  template <class Array>
  auto list(const char* field, const Array& array) noexcept {
    const auto values = span(field, Array{array.data, std::min(array.size, Dims::kCapacity)});
    return List<typename decltype(values)::value_type>(values);
  }

  Layout layout(const respool_layout& given) noexcept {
    return {static_cast<DataType>(given.type), list("a layout's shape", given.shape),
            list("a layout's strides", given.strides)};
  }

  template <class Enum>
  Enum choice(const char* text, Enum fallback) noexcept {
    if (!text) return fallback;
    const Result<Enum> parsed = parse<Enum>(text);
    if (status_) status_ = parsed.status();
    return *parsed;
  }

  const Status& status() const noexcept { return status_; }

 private:
  Status status_;
};

}  // namespace respool::c
