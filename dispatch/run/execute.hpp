// The executor: takes each tile of a task through all of its program's passes.
#pragma once

#include "dispatch/program/program.hpp"
#include "dispatch/program/runner.hpp"

namespace respool {

class Executor : public Runner {
 public:
  // The list may be empty.
  explicit Executor(const Program* programs);

  Status run(std::int64_t first, std::int64_t end, const Buffers& buffers,
             std::byte* scratch) const override;
  // The passes of the main program, and then its tiles, such as "128 tiles of 1x16x128".
  void describe(Writer& out) const override;

 private:
  const Program* programs_;
};

}  // namespace respool
