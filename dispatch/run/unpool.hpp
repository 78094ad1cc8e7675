// MaxUnpool: checks every index, and then writes whole cells or zeroes the output and scatters. It
// is a single task, since where it writes depends on its data.
#pragma once

#include "dispatch/compile.hpp"
#include "dispatch/run/runner.hpp"

namespace respool {

Status plan_unpool(const Compiler& compiler, const Problem& problem, const Layouts& layouts,
                   const Runner*& runner);

}  // namespace respool
