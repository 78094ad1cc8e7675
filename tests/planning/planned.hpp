// Plans a call for any Machine, whether or not this CPU or build has its target.
#pragma once

#include <string>

#include "dispatch/run/program.hpp"

namespace respool::test {

// Null kernels, for plans that are only inspected.
const KernelSet& unrunnable_kernels();

// Each step's result, for an operator whose work does not depend on its data. It throws if a step
// fails.
class Planned {
 public:
  Planned(const Operator& op, const Layouts& layouts, const Machine& machine,
          const KernelSet& kernels = unrunnable_kernels(),
          std::span<const PassKind* const> kinds = kKinds);

  [[nodiscard]] Arena& arena() { return arena_; }
  // Laid out only if the problem is a single Part.
  [[nodiscard]] const Job& job() const { return job_; }
  // The first is the operator's own, and any others extrapolate. Null for an empty output.
  [[nodiscard]] const Program* programs() const { return programs_; }
  // Such as "weigh, scalar copy".
  [[nodiscard]] std::string passes() const;

 private:
  Machine machine_;
  Arena arena_;
  Problem problem_;
  Job job_;
  const Program* programs_ = nullptr;
};

}  // namespace respool::test
