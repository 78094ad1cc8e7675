// respool returns its errors as values. This program turns them into exceptions.
#pragma once

#include <stdexcept>
#include <utility>

#include "respool/respool.hpp"

inline void check(const respool::Status& status) {
  if (!status) throw std::runtime_error(status.message());
}

template <class T>
T check(respool::Result<T> result) {
  check(result.status());
  return *std::move(result);
}
