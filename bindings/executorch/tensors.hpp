// ExecuTorch's tensors as respool sees them, and the passes over their values that respool lacks.
#pragma once

#include <executorch/runtime/core/exec_aten/exec_aten.h>

#include <cstdint>

#include "respool/tensor.hpp"

namespace respool::et {

using ::executorch::aten::ScalarType;
using ::executorch::aten::Tensor;

// N, C, H and W. A tensor without a batch axis is a batch of one.
Dims shape_of(const Tensor& tensor);

bool is_channels_last(const Tensor& tensor);

// The layout that a float32, float16 or int64 tensor has once it is resized to `shape`.
Layout layout_of(const Tensor& tensor, const Dims& shape);

// Fails if the tensor's shape is fixed and differs, or if the new one is past its bound.
bool resize(const Tensor& tensor, const Dims& shape);

// Whether each element of a float32 or float16 tensor is of a magnitude below `limit`. No NaN is.
bool is_within(const Tensor& tensor, float limit);

// Turns indices over a whole input, which are respool's, into indices within each of its planes.
void count_within_planes(const Tensor& indices, std::int64_t plane_size);

}  // namespace respool::et
