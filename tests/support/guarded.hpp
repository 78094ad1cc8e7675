// Memory that turns a stray access into a crash or a failed check.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "tests/support/case.hpp"

namespace respool::test {

// Whole pages with an inaccessible one on each side. They cost nothing until they are touched.
class GuardedBytes {
 public:
  explicit GuardedBytes(std::size_t size, const Placement& placement = {});
  GuardedBytes(const GuardedBytes&) = delete;
  GuardedBytes& operator=(const GuardedBytes&) = delete;
  ~GuardedBytes();

  [[nodiscard]] std::span<std::byte> bytes() const { return bytes_; }
  [[nodiscard]] std::span<std::byte> pages() const { return pages_; }

 private:
  std::span<std::byte> pages_;
  std::span<std::byte> bytes_;
};

// The offset in elements of each element of a layout, in row-major order.
std::vector<std::int64_t> offsets_of(const Layout& layout);

// A strided tensor between guard pages. Pages inside it that hold no element are guards too, and
// the other gaps hold a filler byte, which AddressSanitizer is told to keep readers away from.
class GuardedTensor {
 public:
  explicit GuardedTensor(const Layout& layout, const Placement& placement = {});

  // Null if the tensor is empty.
  [[nodiscard]] std::byte* data() const { return origin_; }
  [[nodiscard]] View view() const { return {origin_, layout_}; }

  // Sets every byte, elements and gaps alike.
  void fill(std::byte filler);
  void store(const void* dense);
  [[nodiscard]] Tensor load() const;
  void make_read_only();

  // These compare with the last fill(). The second puts the filler back in the elements.
  [[nodiscard]] bool untouched() const;
  [[nodiscard]] bool gaps_untouched();

 private:
  void guard_empty_pages();
  void poison_gaps() const;

  Layout layout_;
  std::int64_t width_;
  std::vector<std::int64_t> offsets_;
  GuardedBytes memory_;
  std::byte* origin_ = nullptr;
  std::vector<std::span<std::byte>> accessible_;
  std::byte filler_{};
};

}  // namespace respool::test
