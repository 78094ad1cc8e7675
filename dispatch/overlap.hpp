// Finds out whether views share memory.
#pragma once

#include <cstdint>

#include "respool/status.hpp"
#include "respool/tensor.hpp"

namespace respool {

// The memory of a tensor, relative to its first element.
class Footprint {
 public:
  Footprint() = default;
  // `layout` is complete. `name` outlives this.
  Footprint(const char* name, const Layout& layout);

  // Refuses a layout in which two elements coincide.
  [[nodiscard]] Status check_distinct() const;

  // Refuses a null address unless the tensor is empty.
  [[nodiscard]] Status check_address(const void* data) const;

  // Accepts tensors whose address ranges are apart, and disjoint slices with equal strides.
  [[nodiscard]] Status check_apart(const void* data, const Footprint& other,
                                   const void* other_data) const;

 private:
  [[nodiscard]] bool interleaves_with(const Footprint& other, std::int64_t distance) const;

  const char* name_ = "";
  Layout layout_{};
  // The bytes [begin_, end_) hold every element.
  std::int64_t begin_ = 0;
  std::int64_t end_ = 0;
};

}  // namespace respool
