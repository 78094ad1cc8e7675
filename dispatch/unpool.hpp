// MaxUnpool: checks every index, zeroes the output, and scatters. It is a single task, since
// where it writes depends on its data.
#pragma once

#include "dispatch/program.hpp"

namespace respool {

struct Unpool {
  Layouts layouts{};
  Dims indexed_shape{};
  const Program* zero_fill = nullptr;
};

Status plan_unpool(const Problem& problem, const Layouts& layouts, const KernelSet& kernels,
                   Arena& arena, const Unpool*& unpool);

Status run_unpool(const Unpool& unpool, const Buffers& buffers);

}  // namespace respool
