// What a Plan holds.
#pragma once

#include <array>
#include <cstdint>

#include "dispatch/overlap.hpp"
#include "dispatch/program/runner.hpp"
#include "dispatch/run/threads.hpp"
#include "respool/plan.hpp"
#include "tables/arena.hpp"

namespace respool {

struct Plan::Impl {
  Status build(const Operator& op, const Layouts& given, const Execution& execution);

  [[nodiscard]] Status check(const Buffers& buffers) const;
  [[nodiscard]] Status check(const Buffers& buffers, std::span<std::byte> scratch) const;

  // These take checked arguments.
  Status run_tasks(std::int64_t first, std::int64_t end, const Buffers& buffers,
                   std::byte* scratch) const;
  Status run_on_workers(int workers, const Buffers& buffers) const;

  Arena arena;
  const Runner* runner = nullptr;
  Footprint input;
  Footprint output;
  Footprint indices;
  Footprint coordinates;
  Footprint u;
  Footprint v;
  const std::int64_t* Buffers::*read_indices = nullptr;  // Null if the indices are written.
  std::int64_t scratch_size = 0;                         // With room to align it.
  ThreadCap threads;
  int useful_workers = 1;  // More would take longer to wake than they save.
  Target target = Target::scalar;
  std::array<char, 512> description{};
};

}  // namespace respool
