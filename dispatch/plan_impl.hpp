// What a Plan holds.
#pragma once

#include <array>
#include <cstdint>

#include "dispatch/overlap.hpp"
#include "dispatch/run/runner.hpp"
#include "respool/plan.hpp"
#include "tables/arena.hpp"

namespace respool {

struct Plan::Impl {
  Status build(const Operator& op, const Layouts& given, const Execution& execution);

  [[nodiscard]] Status check(const Buffers& buffers) const;
  [[nodiscard]] Status check(const Buffers& buffers, std::span<std::byte> scratch) const;

  // It takes checked arguments.
  Status run_on_workers(int workers, const Buffers& buffers) const;

  Arena arena;
  const Runner* runner = nullptr;
  Footprint input;
  Footprint output;
  Footprint indices;
  Footprint coordinates;
  const std::int64_t* Buffers::*read_indices = nullptr;  // Null if the indices are written.
  std::int64_t scratch_size = 0;                         // With room to align it.
  int threads = 0;
  Target target = Target::scalar;
  std::array<char, 256> description{};
};

}  // namespace respool
