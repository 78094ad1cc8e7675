// Turns a Problem into Programs: axes, arithmetic, route, tiling, scratch, and then each pass's
// loops and parameters.
#pragma once

#include "dispatch/run/program.hpp"

namespace respool {

// What a program is compiled for, and where it is kept.
struct Compiler {
  const Machine& machine;
  const KernelSet& kernels;
  Arena& arena;
  std::span<const PassKind* const> kinds = kKinds;

  // Each puts its programs at the head of a list. The output is not empty.
  Status add_problem(const Problem& problem, const Layouts& layouts,
                     const Program*& programs) const;
  // Zeroes all but the box of shape `kept` that starts at the first element. It may be `{}`.
  Status add_zero_fill(const Layout& output, const Dims& kept, const Program*& programs) const;
};

}  // namespace respool
