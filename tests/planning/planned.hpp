// Plans a call for any Machine, whether or not this CPU or build has its target.
#pragma once

#include <functional>
#include <string>

#include "dispatch/program/program.hpp"
#include "dispatch/program/runner.hpp"

namespace respool::test {

// May change a copy of each kind of pass, before planning uses it.
using EditKind = std::function<void(PassKind&)>;

// Each step's result, for an operator whose work does not depend on its data. It throws if a step
// fails. Without a target for its `kernels`, the plan can only be inspected.
class Planned {
 public:
  Planned(const Operator& op, const Layouts& layouts, const Machine& machine,
          Target kernels = Target::automatic, const EditKind& edit = {});

  [[nodiscard]] Arena& arena() { return arena_; }
  // Laid out only if the problem is a single Part.
  [[nodiscard]] const Job& job() const { return job_; }
  // The first is the operator's own, and any others extrapolate. Null for an empty output.
  [[nodiscard]] const Program* programs() const { return programs_; }
  // Such as "filter/vertical, scalar move/copy".
  [[nodiscard]] std::string passes() const;

 private:
  Machine machine_;
  Arena arena_;
  Problem problem_;
  Job job_;
  const Program* programs_ = nullptr;
};

// The same for a frame, whose planes each have a program.
class PlannedFrame {
 public:
  PlannedFrame(const ResizeYuv& op, const Layouts& layouts, const Machine& machine,
               Target kernels = Target::automatic);

  [[nodiscard]] const Runner& runner() const { return *runner_; }
  [[nodiscard]] std::string passes() const;

 private:
  Arena arena_;
  const Runner* runner_ = nullptr;
};

}  // namespace respool::test
