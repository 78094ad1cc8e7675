// A Layout says how a tensor lies in memory; a view adds the address. respool owns no tensors.
#pragma once

#include <cstddef>
#include <cstdint>

#include "respool/export.h"
#include "respool/list.hpp"

namespace respool {

enum class DataType {
  float32,
  float64,
  float16,
  bfloat16,
  uint8,
  int8,
  uint16,
  int16,
  uint32,
  int32,
  uint64,
  int64,
  boolean,
  complex64,
  complex128,
};

// Bytes per element, or 0 for a value that is not a DataType.
[[nodiscard]] RESPOOL_API std::size_t element_size(DataType type) noexcept;

struct Layout {
  DataType type = DataType::float32;
  // In logical order whatever the strides: N, C, spatial... for pooling.
  Dims shape{};
  // In elements, of either sign. Empty means dense and row-major, that is channels-first.
  Dims strides{};
};

// The dense layout of a logical N, C, spatial... shape that is stored as N, spatial..., C.
[[nodiscard]] RESPOOL_API Layout channels_last(DataType type, const Dims& shape) noexcept;

// `data` is the address of element (0, ..., 0). It needs no alignment.
struct ConstView {
  const void* data = nullptr;
  Layout layout{};
};

struct View {
  void* data = nullptr;
  Layout layout{};

  operator ConstView() const noexcept { return {data, layout}; }
};

}  // namespace respool
