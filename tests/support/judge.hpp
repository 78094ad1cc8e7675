// Each check returns what is wrong, or an empty string.
#pragma once

#include <string>

#include "tests/support/stage.hpp"

namespace respool::test {

std::string wrong_answer(const oracle::Answer& answer, const Outcome& outcome);

// NaN payloads and the sign of a zero may differ.
std::string different_bits(const Outcome& a, const Outcome& b);

// A hash of all that different_bits() compares.
std::uint64_t digest(const Outcome& outcome);

// Whether `target` must give the scalar fallback's bits.
bool matches_scalar(const Operator& op, Target target);

// Holds a case to every promise: the shape query, the target, the oracle's answer, no stray
// access, no floating-point trap or changed flag, and the same bits by threads, by tasks and on the
// scalar fallback. A case that the build leaves out must be refused, by the option's name.
std::string broken_promise(const Case& c, Target target);

}  // namespace respool::test
