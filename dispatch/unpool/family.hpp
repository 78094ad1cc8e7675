// The unpool family is MaxUnpool:
//
//   out[indices[i]] = in[i], and every other output is zero
//
// Where it writes depends on the data, so it has no route. If the windows tile the output, Strays
// checks that each index lies in its own window, as a max pool's do, and Spread then writes whole
// windows in vectors. In any other case the output is zeroed and the inputs are scattered.
#pragma once

#include "dispatch/compile.hpp"
#include "dispatch/program/runner.hpp"

namespace respool::unpool {

Status plan_unpool(const Compiler& compiler, const Problem& problem, const Layouts& layouts,
                   const Runner*& runner);

}  // namespace respool::unpool
