// ONNX Runtime's two handles on a Computation: a kernel for a single node, and a compute info for
// nodes that it has fused.
#pragma once

#include "host.hpp"
#include "node.hpp"

namespace respool::ort {

// A kernel for each version of each known operator.
Ort::KernelRegistry make_kernel_registry();

OrtNodeComputeInfo* make_fused_kernel(const Node& node);
void release_fused_kernel(OrtNodeComputeInfo* kernel);

}  // namespace respool::ort
