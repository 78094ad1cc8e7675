// What a Plan holds.
#pragma once

#include <array>
#include <cstdint>

#include "dispatch/overlap.hpp"
#include "dispatch/program.hpp"
#include "dispatch/unpool.hpp"
#include "respool/plan.hpp"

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
  const Program* programs = nullptr;
  const Unpool* unpool = nullptr;
  Footprint input;
  Footprint output;
  Footprint indices;
  std::int64_t task_count = 0;
  std::int64_t scratch_size = 0;
  double work = 0;
  int threads = 0;
  Target target = Target::scalar;
  bool vectorized = true;
  std::array<char, 256> description{};
};

}  // namespace respool
