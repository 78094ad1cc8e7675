// A node with dynamic shapes is claimed before its tensors are known. If a RoiAlign or a GridSample
// then meets one past respool's limits, ONNX Runtime's own kernel computes that run.
#pragma once

#include "host.hpp"
#include "respool/operators.hpp"

namespace respool::ort {

// `op` is a RoiAlign or a GridSample. It reads the context's inputs, and writes its output.
void sample_by_stock_kernel(const Operator& op, Ort::KernelContext context);

}  // namespace respool::ort
