// A Stage lays a case out in guarded memory, and collects what each run over it leaves there.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tests/support/guarded.hpp"

namespace respool::test {

struct Outcome {
  Status status{};
  Tensor output{};
  std::vector<std::int64_t> indices{};
  // A gap was written, or a failed call wrote anything.
  bool stray_write = false;
  bool changed_traps_or_flags = false;
};

class Stage {
 public:
  explicit Stage(const Case& c);

  // The outputs start with other contents each time, so an element left unwritten cannot pass.
  Outcome run(const std::function<Status(const Buffers&)>& call);

  // These three run with floating-point traps on.
  Outcome run_threaded(const Plan& plan);
  // With scratch that is full of NaNs.
  Outcome run_inline(const Plan& plan);
  // Each task in a random order, with scratch that is full of junk.
  Outcome run_shuffled(const Plan& plan);

 private:
  Outcome run_under_traps(const std::function<Status(const Buffers&)>& call);

  Placement placement_;
  GuardedTensor input_;
  GuardedTensor output_;
  std::optional<GuardedTensor> indices_;
  std::optional<GuardedTensor> input_indices_;
  std::optional<GuardedTensor> coordinates_;
  // If the two are interleaved, the first holds both.
  std::optional<GuardedTensor> u_;
  std::optional<GuardedTensor> v_;
  std::int64_t v_after_u_bytes_ = 0;
  std::uint8_t filler_ = 0x35;
};

}  // namespace respool::test
