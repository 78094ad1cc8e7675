// Runs a plan's tasks on another library's threads, which would otherwise spin beside respool's.
#pragma once

#include <cstdint>

#include "respool/plan.hpp"

namespace respool::python {

// The form of PyTorch's torch_parallel_for. It returns 0 on success.
using ParallelFor = std::int32_t (*)(std::int64_t begin, std::int64_t end, std::int64_t grain,
                                     void (*work)(std::int64_t begin, std::int64_t end, void*),
                                     void* context);

Status run_on_host_threads(const Plan& plan, const Buffers& buffers, ParallelFor parallel_for);

}  // namespace respool::python
