// Turns a Problem into Programs: axes, arithmetic, route, tiling, scratch, and then each pass's
// loops and parameters.
#pragma once

#include "dispatch/program/program.hpp"
#include "dispatch/program/runner.hpp"
#include "dispatch/schedule/parts.hpp"

namespace respool {

// What a program is compiled for, and where it is kept.
struct Compiler {
  const Machine& machine;
  Target target;  // With `automatic`, programs have no kernels and can only be inspected.
  Arena& arena;

  // Puts its programs at the head of a list. The output is not empty.
  Status add_problem(const Family& family, const Problem& problem, const Layouts& layouts,
                     const Program*& programs) const;
  // A program for each of up to kMostInStep problems, all with the same tiles, so that a caller can
  // combine their results while those are in cache. `tile` is over the logical axes. It comes in as
  // the least that the caller wants, and goes out as what all the programs have.
  static constexpr std::size_t kMostInStep = 4;
  Status make_in_step(std::span<const Part> parts, std::span<const Program*> programs,
                      TileShape& tile) const;
  // Fills only the outputs that the problem's axes leave out.
  Status make_extrapolation(const Problem& problem, const Layouts& layouts,
                            const Runner*& runner) const;
  // Zeroes all but the box of shape `kept` that starts at the first element. It may be `{}`.
  Status make_zero_fill(const Layout& output, const Dims& kept, const Runner*& runner) const;
};

}  // namespace respool
