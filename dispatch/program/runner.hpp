// A Runner is the work behind a Plan, split into tasks. Most operators have a list of Programs;
// one whose work depends on its data has a Runner of its own.
#pragma once

#include <cstddef>
#include <cstdint>

#include "dispatch/program/writer.hpp"
#include "respool/plan.hpp"
#include "tables/types.hpp"

namespace respool {

struct Runner {
  // Refuses bad data before any task writes. The thread holds a FloatGuard.
  [[nodiscard]] virtual Status check(const Buffers& /*buffers*/) const { return {}; }
  // Runs tasks [first, end) on checked buffers. `scratch` is aligned, and the thread holds a
  // FloatGuard. Only a Runner with a single task may fail.
  virtual Status run(std::int64_t first, std::int64_t end, const Buffers& buffers,
                     std::byte* scratch) const = 0;
  virtual void describe(Writer& out) const = 0;

  std::int64_t task_count = 0;
  std::int64_t scratch_size = 0;
  // Roughly the bytes that its kernels load and store.
  double work = 0;
  bool vectorized = false;
};

inline std::int64_t byte_stride(const Layout& layout, std::size_t axis) {
  return layout.strides[axis] * bytes_of(layout.type);
}

// Where part `part` begins, when `total` things are cut into `parts`.
inline std::int64_t share(std::int64_t total, std::int64_t part, std::int64_t parts) {
  if (part == 0 || part == parts) return part == 0 ? 0 : total;
  return total / parts * part + total % parts * part / parts;
}

}  // namespace respool
